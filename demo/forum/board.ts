/** What the forum's page and server agree on. */

import type { Account } from "../shared/account.js";

export const CHOICES = ["A park", "Flats", "A market hall"] as const;
export type Choice = (typeof CHOICES)[number];

export const MAX_POST_LENGTH = 280;

/** What the server answers to a vote, over the session. */
export type VoteOutcome = "counted" | "voted before";

export interface ForumState {
  /** The asker's own, if they are signed in. */
  account?: Account;
  accounts: Account[];
  posts: { pseudonym: string; text: string }[];
  tally: Record<Choice, number>;
  voters: string[];
}
