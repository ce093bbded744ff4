import { AbkeError, type ErrorCode } from "../../engine/errors.js";
import { codeOfStatus } from "../http.js";

/** The codes that a proxy may choose for its caller. Its own failures are, to the caller, a failed connection. */
const RELAYED: readonly ErrorCode[] = [
  "NOT_SATISFIED",
  "WRONG_AUTHORITY",
  "MALFORMED",
  "INTEGRITY",
  "UNSUPPORTED_VERSION",
  "LIMIT_EXCEEDED",
  "INVALID_ARGUMENT",
  "DECLINED",
  "TIMEOUT",
  "BUSY",
];

/** A stranger's words end up in logs, so they get one bounded line. */
function tame(text: string): string {
  return text.slice(0, 500).replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, "\uFFFD");
}

function parse(body: Uint8Array): Record<string, unknown> {
  try {
    return Object(JSON.parse(new TextDecoder().decode(body)));
  } catch {
    return {};
  }
}

/** A proxy's refusal as an error. A browser shows a redirect as status 0. */
export function refusalError(status: number, body: Uint8Array): AbkeError {
  if (status === 0 || (status >= 300 && status < 400)) {
    return new AbkeError("CONNECTION", "The proxy redirects, and abke follows no redirect. Give its final address");
  }
  const { code, message, missing } = parse(body);
  const relayed = RELAYED.find((known) => known === code);
  if (!relayed || typeof message !== "string") {
    const advice = status < 500 ? "Check its address and any headers that it needs" : "Try again later";
    return new AbkeError(codeOfStatus(status), `The proxy answered with HTTP status ${status}. ${advice}`);
  }
  const conditions = Array.isArray(missing) ? missing.filter((item) => typeof item === "string") : undefined;
  return new AbkeError(relayed, `The proxy says: ${tame(message)}`, conditions && { missing: conditions.map(tame) });
}
