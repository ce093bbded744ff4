/** The demo's parties. Each has a host of its own, so a browser keeps their storage and cookies apart. */

export const HOSTS = {
  "town-hall": "issuer.localhost",
  wallet: "wallet.localhost",
  forum: "forum.localhost",
  club: "club.localhost",
} as const;

export type Place = keyof typeof HOSTS;

export function originOf(place: Place, port: number | string): string {
  return new URL(`http://${HOSTS[place]}:${port}`).origin;
}
