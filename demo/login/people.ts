/** The people whom a visitor can be, and what each issuer certifies of them. */

import type { Coordinates, Values } from "abke";
import type { IssuerName } from "./rooms.js";

export const PLACES: Record<string, Coordinates> = {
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

/** A birthday that gives this age today, whenever the demo is run. */
function bornAt(age: number): string {
  const day = new Date(Date.now() - 100 * 86_400_000);
  day.setUTCFullYear(day.getUTCFullYear() - age);
  return day.toISOString().slice(0, 10);
}

export const PRESETS: readonly (Person & { summary: string })[] = [
  { name: "Ada", age: 23, country: "DE", driver: false, student: true, place: "Berlin" },
  { name: "Ben", age: 15, country: "DE", driver: false, student: false, place: "Berlin" },
  { name: "Chloé", age: 41, country: "FR", driver: true, student: false, place: "Paris" },
].map(({ age, ...person }) => ({
  ...person,
  born: bornAt(age),
  minutesAgo: 0,
  summary: `${age}, ${person.student ? "studies" : "lives"} in ${person.place}`,
}));

export function valuesOf({
  name,
  born,
  country,
  driver,
  student,
  place,
  minutesAgo,
}: Person): Record<IssuerName, Values> {
  const seen = new Date(Date.now() - minutesAgo * 60_000).toISOString().replace(/\.\d+Z$/, "Z");
  return { gov: { name, born, country, driver }, uni: { student }, geo: { place: PLACES[place], seen } };
}
