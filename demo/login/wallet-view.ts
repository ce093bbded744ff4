/** Step 1: choosing a person, and the credentials that are held. */

import type { Coordinates, Credential, Value } from "abke";
import { byId, fill, h } from "../ui/dom.js";
import { type Person, PLACES, PRESETS } from "./people.js";
import { COUNTRIES, type IssuerName, SCHEMAS } from "./rooms.js";

const TITLES: Record<IssuerName, string> = { gov: "Identity", uni: "University", geo: "Check-in" };

const people = byId("people");
const form = byId<HTMLFormElement>("person");

export function offerPeople(choose: (person: Person) => void): void {
  for (const person of PRESETS) {
    const properties = {
      type: "button",
      value: person.name,
      ariaPressed: "false",
      onclick: () => choose(person),
    } as const;
    people.append(h("button.choice", properties, h("strong", {}, person.name), " ", h("span", {}, person.summary)));
  }
  fill(byId("country"), ...COUNTRIES.map((country) => new Option(country)));
  fill(byId("place"), ...Object.keys(PLACES).map((place) => new Option(place)));

  form.onsubmit = (event) => {
    event.preventDefault();
    const data = new FormData(form);
    const text = (name: string): string => String(data.get(name));
    choose({
      name: text("name"),
      born: text("born"),
      country: text("country"),
      driver: data.has("driver"),
      student: data.has("student"),
      place: text("place"),
      minutesAgo: Number(text("minutesAgo")),
    });
  };
}

function formatValue(field: string, value: Value): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (field === "seen") return new Date(value as string).toLocaleTimeString([], { timeStyle: "short" });
  if (field !== "place") return String(value);
  const { lat, lon } = value as Coordinates;
  return `${lat.toFixed(2)}, ${lon.toFixed(2)}`;
}

function card({ issuer, values }: Credential): HTMLElement {
  const name = issuer.name as IssuerName;
  const rows = Object.keys(SCHEMAS[name]).flatMap((field) => [
    h("dt", {}, field),
    h("dd", {}, formatValue(field, values[field] ?? false)),
  ]);
  const title = h("h3.eyebrow", {}, `${TITLES[name]} · ${name}`);
  return h("li.credential", {}, title, h("dl", {}, ...rows));
}

export function showCredentials(credentials: readonly Credential[]): void {
  fill(byId("credentials"), ...credentials.map(card));
  byId("credentials").hidden = byId("forget").hidden = !credentials.length;
  const holder = credentials.find(({ issuer }) => issuer.name === "gov")?.values.name;
  for (const button of people.querySelectorAll("button")) button.ariaPressed = String(button.value === holder);
}
