/** What a tab remembers across Back and a reload. Where the browser refuses storage, the page starts afresh. */

export function recall<Value>(name: string): Value | undefined {
  try {
    return JSON.parse(sessionStorage[name]);
  } catch {
    return undefined;
  }
}

export function remember(name: string, value: unknown): void {
  try {
    sessionStorage[name] = JSON.stringify(value);
  } catch {
    // Only a convenience is lost.
  }
}
