/** What the town hall's page and server agree on: the cards, and the people whom a visitor can be. */

import type { Coordinates, Schema, Values } from "abke";

export const COUNTRIES = ["DE", "FR", "GB", "NL", "PL", "US"] as const;

/** One issuer key for each kind of card. */
export const SCHEMAS = {
  gov: { name: "text", born: "date", country: { type: "enum", values: COUNTRIES }, driver: "flag" },
  uni: { student: "flag" },
  geo: { place: "location", check_in_time: "time" },
} as const satisfies Record<string, Schema>;

export type Card = keyof typeof SCHEMAS;
export const CARDS = Object.keys(SCHEMAS) as Card[];
export const CARD_TITLES: Record<Card, string> = { gov: "ID card", uni: "student card", geo: "check-in" };

export const CITIES: Record<string, Coordinates> = {
  Berlin: { lat: 52.499, lon: 13.418 },
  Potsdam: { lat: 52.391, lon: 13.064 },
  Paris: { lat: 48.857, lon: 2.352 },
  "New York": { lat: 40.713, lon: -74.006 },
};

export interface Person {
  name: string;
  born: string;
  country: string;
  driver: boolean;
  student: boolean;
  place: string;
  /** How long ago they were seen there. */
  minutesAgo: number;
}

/** A person as the register shows them. */
export interface Resident extends Person {
  id: string;
  /** Left out until an ID card is signed. */
  idCard?: "valid" | "revoked";
  /** A card to add again, because the newest ID card and student card do not belong together. */
  unpaired?: Card;
}

export interface TownHallState {
  /** The issuers' public keys, as text. */
  keys: Record<Card, string>;
  /** Changes with the keys, whenever the demo starts. */
  edition: string;
  residents: Resident[];
}

/** A birthday that gives this age today, whenever the demo is run. */
function bornAt(age: number): string {
  const day = new Date(Date.now() - 100 * 86_400_000);
  day.setUTCFullYear(day.getUTCFullYear() - age);
  return day.toISOString().slice(0, 10);
}

export function presets(): Person[] {
  return [
    { name: "Ada", age: 23, country: "DE", driver: false, student: true, place: "Berlin" },
    { name: "Ben", age: 15, country: "DE", driver: false, student: false, place: "Berlin" },
    { name: "Chloé", age: 41, country: "FR", driver: true, student: false, place: "Paris" },
  ].map(({ age, ...person }) => ({ ...person, born: bornAt(age), minutesAgo: 0 }));
}

export function valuesOf({ name, born, country, driver, student, place, minutesAgo }: Person): Record<Card, Values> {
  const seen = new Date(Date.now() - minutesAgo * 60_000).toISOString().replace(/\.\d+Z$/, "Z");
  return { gov: { name, born, country, driver }, uni: { student }, geo: { place: CITIES[place], check_in_time: seen } };
}
