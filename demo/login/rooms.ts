/** What the login page and the server agree on: the issuers' schemas, the rooms, and the shape of their messages. */

import type { Schema } from "abke";

export const COUNTRIES = ["DE", "FR", "GB", "NL", "PL", "US"] as const;

export const SCHEMAS = {
  gov: { name: "text", born: "date", country: { type: "enum", values: COUNTRIES }, driver: "flag" },
  uni: { student: "flag" },
  geo: { place: "location", seen: "time" },
} as const satisfies Record<string, Schema>;

export type IssuerName = keyof typeof SCHEMAS;
export const ISSUER_NAMES = Object.keys(SCHEMAS) as IssuerName[];

export interface Room {
  id: string;
  title: string;
  summary: string;
  /** Left out for the room whose policy the visitor writes. */
  policy?: string;
  welcome: string;
}

export const ROOMS: readonly Room[] = [
  {
    id: "adults",
    title: "Age gate",
    summary: "18 or over",
    policy: "gov.born <= today - 18 years",
    welcome: "Welcome. You are 18 or over, and that is all I know about you.",
  },
  {
    id: "nearby",
    title: "Nearby only",
    summary: "In Berlin just now",
    policy: "distance(geo.place, point(52.52, 13.405)) <= 25 km and geo.seen >= now - 10 minutes",
    welcome: "Hello, neighbour. You were in or around Berlin a moment ago, but I cannot tell where.",
  },
  {
    id: "discount",
    title: "Discount",
    summary: "Students under 26",
    policy: "gov.born > today - 26 years and uni.student",
    welcome: "Half price for you. Two issuers vouched for the same person, and I do not know who.",
  },
  {
    id: "custom",
    title: "Your policy",
    summary: "Write the rule",
    welcome: "You meet the policy. If there are several ways to meet it, I cannot tell which was yours.",
  },
];

export const MAX_POLICY_LENGTH = 1000;
export const MAX_CHAT_LENGTH = 500;

/** What the server sends over a session, as JSON. */
export interface ChatLine {
  from: string;
  text: string;
  own?: boolean;
}

/** All that the server knows of one attempt to log in. */
export interface Visit {
  number: number;
  room: string;
  address: string;
  outcome: "admitted" | "declined" | "broken off";
  /** The rest is known only of a visitor who was admitted. */
  policy?: string;
  issuers?: string[];
  fingerprint?: string;
}
