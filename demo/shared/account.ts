/** What a site knows of one account. */
export interface Account {
  pseudonym: string;
  signIns: number;
  banned: boolean;
}

/** Enough of a pseudonym to tell accounts apart by eye. */
export function shortName(pseudonym: string): string {
  return pseudonym.slice(0, 8);
}
