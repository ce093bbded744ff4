/** Seconds since 1970. WebAssembly has no clock, so each call that needs the time is given it. */
export function now(): number {
  return Math.floor(Date.now() / 1000);
}

export const DAY_MS = 86_400_000;
