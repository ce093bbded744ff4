/** Refusals and failures, for a visitor who has never seen the library. */

import { AbkeError } from "abke/abe";
import { type Child, h } from "../ui/dom.js";
import { messageOf } from "../ui/format.js";
import { ANALYST, type Holder } from "./clinic.js";
import { PROXY_PATIENCE_MS } from "./open.js";

/** A condition that only the clause for leavers is likely to be. */
const LEAVERS = /^staff (not in|!=) /;

export function whatIsLacking(missing: readonly string[]): Child[] {
  if (missing.some((condition) => LEAVERS.test(condition))) return ["It is locked against this staff number."];
  const conditions = [...new Set(missing)].flatMap((condition, index) => [index > 0 && ", ", h("code", {}, condition)]);
  return ["This key lacks ", ...conditions, "."];
}

export function notForThem(holder: Holder): string {
  return holder === ANALYST
    ? "It is not shared with this lab."
    : "It is locked for another clinic, such as the one in another browser.";
}

export function whyShut(error: unknown, holder: Holder): Child[] {
  const { code, missing = [] } = error instanceof AbkeError ? error : {};
  if (code === "NOT_SATISFIED") return missing.length ? whatIsLacking(missing) : ["This key does not meet the policy."];
  if (code === "WRONG_AUTHORITY") return [notForThem(holder)];
  if (code === "INTEGRITY" || code === "MALFORMED") {
    return ["The file is damaged: it was changed or cut short after it was locked. Get a new copy."];
  }
  return [whatWentWrong(error)];
}

export function whyNoProxy({ code }: AbkeError): string {
  if (code === "TIMEOUT") return `The proxy did not answer within ${PROXY_PATIENCE_MS / 1000} seconds`;
  if (code === "CONNECTION") return "The proxy could not be reached";
  return code === "BUSY" ? "The proxy is busy" : "The proxy gave no usable answer";
}

export function whatWentWrong(error: unknown): string {
  const { code } = error instanceof AbkeError ? error : {};
  if (code === "CONNECTION")
    return "A part of this page could not be loaded. Start the demo’s server again, and reload.";
  return messageOf(error);
}
