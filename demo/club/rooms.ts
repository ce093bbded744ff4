/** What the club's page and server agree on: the rooms, and the shape of their messages. */

import type { ErrorCode } from "abke/wallet";
import type { Account } from "../shared/account.js";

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
    welcome: "Welcome. You are 18 or over, and that is all that you have shown me.",
  },
  {
    id: "nearby",
    title: "Nearby only",
    summary: "In Berlin just now",
    policy: "distance(geo.place, point(52.52, 13.405)) <= 25 km and geo.check_in_time >= now - 10 minutes",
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

/** All that the server knows of one attempt to enter a room. */
export interface Visit {
  /** A random tag, new each time, by which a page finds the record of its attempt. */
  attempt: string;
  room: string;
  address: string;
  outcome: "admitted" | "no proof" | "broken off";
  /** The rest is known only of a visitor who was admitted. */
  policy?: string;
  sentences?: string[];
  /** The fields that the policy tests. */
  fields?: string[];
  issuers?: string[];
  fingerprint?: string;
}

export interface ClubState {
  account?: Account;
  visits: Visit[];
}

/** What the server makes of a visitor's own policy. */
export type Verdict =
  | { summary: string; fields: string[] }
  | { fault: { code: ErrorCode; message: string; line?: number; column?: number } };
