import type { Session } from "abke/wallet";

/** A short tag of a session's key, which both sides can show. */
export async function fingerprint(session: Session): Promise<string> {
  const key = await session.exportKey("demo fingerprint", 16);
  return Array.from(key.subarray(0, 4), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
