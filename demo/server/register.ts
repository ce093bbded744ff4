/** The town hall's records. It believes whatever it is told, where a real one would authenticate each person. */

import type { CredentialLink } from "abke";
import { type Card, CITIES, COUNTRIES, type Person, presets, type Resident } from "../town-hall/people.js";
import { Refusal } from "./errors.js";

const MAX_RESIDENTS = 100;

export class Entry {
  readonly id: string;
  person: Person;
  /** Of every ID card that is not yet revoked, renewals included. */
  revocationIds: number[] = [];
  #enrolment = 1;
  /** The epoch of the newest ID card and student card. Two cards are a pair if they share one. */
  #epochs = { gov: 0, uni: 0 };

  constructor(id: string, person: Person) {
    this.id = id;
    this.person = person;
  }

  /** The issuer binds this to the first wallet that gets an ID card under it. */
  get subject(): string {
    return `Resident ${this.id}, enrolment ${this.#enrolment}`;
  }

  get resident(): Resident {
    const { gov, uni } = this.#epochs;
    const idCard = this.revocationIds.length ? "valid" : "revoked";
    const unpaired = gov && uni && gov !== uni ? (gov < uni ? "gov" : "uni") : undefined;
    return { ...this.person, id: this.id, idCard: gov ? idCard : undefined, unpaired };
  }

  /** Ties an ID card to a student card, so that two people cannot pool theirs. No room asks for a check-in with another card. */
  link(card: Card): CredentialLink | undefined {
    if (card === "geo") return undefined;
    return { federation: "abke demo", subject: this.subject, epoch: String(this.#nextEpoch(card)) };
  }

  signed(card: Card, revocationId: number | undefined): void {
    if (card !== "geo") this.#epochs[card] = this.#nextEpoch(card);
    if (revocationId !== undefined) this.revocationIds.push(revocationId);
  }

  enrolAgain(): void {
    this.#enrolment++;
    this.#epochs = { gov: 0, uni: 0 };
  }

  /** A key signs each link once. So a card joins the other's epoch if that is newer, and otherwise starts one. */
  #nextEpoch(card: "gov" | "uni"): number {
    return Math.max(this.#epochs[card] + 1, this.#epochs.gov, this.#epochs.uni);
  }
}

function isPastDay(day: unknown): day is string {
  const time = typeof day === "string" && day >= "1900" ? Date.parse(day) : Number.NaN;
  return time <= Date.now() && new Date(time).toISOString().slice(0, 10) === day;
}

function checkPerson({ name, born, country, place, driver, student, minutesAgo }: Partial<Person> = {}): Person {
  const tidyName = typeof name === "string" ? name.normalize().trim().replace(/\s+/g, " ") : "";
  if (!/^\P{C}{1,60}$/u.test(tidyName)) throw new Refusal(400, "Give a name of 1 to 60 visible characters.");
  if (!isPastDay(born)) throw new Refusal(400, "Give a date of birth between 1900 and today.");
  const knownCountry = COUNTRIES.find((each) => each === country);
  const city = Object.keys(CITIES).find((each) => each === place);
  if (!knownCountry || !city) throw new Refusal(400, "Choose a country and a place from the lists.");
  const flags = { driver: driver === true, student: student === true };
  return { name: tidyName, born, country: knownCountry, place: city, ...flags, minutesAgo: minutesAgo ? 60 : 0 };
}

export class Register {
  readonly entries: Entry[] = [];

  constructor() {
    for (const person of presets()) this.add(person);
  }

  /** The same name and birth date are the same person, whose other facts are brought up to date. */
  add(given: Partial<Person> | undefined): Entry {
    const person = checkPerson(given);
    const known = this.entries.find((entry) => entry.person.name === person.name && entry.person.born === person.born);
    if (known) return Object.assign(known, { person });
    if (this.entries.length >= MAX_RESIDENTS)
      throw new Refusal(409, "The register is full. Restart the demo to empty it.");
    const entry = new Entry(String(this.entries.length + 1), person);
    this.entries.push(entry);
    return entry;
  }

  get(id: unknown): Entry {
    const entry = this.entries.find((each) => each.id === id);
    if (entry) return entry;
    throw new Refusal(404, "That person is not in the register.");
  }
}
