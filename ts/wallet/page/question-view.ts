/** What the visitor is shown of a login: the question, a choice of credentials, and a refusal's reason. */

import type { AbkeError, ErrorCode, LoginRequest } from "../../index.js";
import { fieldName, listed, named, quoted } from "../../policy/words.js";
import type { Candidate } from "./candidates.js";
import { consent } from "./consent.js";
import { expiryWords, momentWords, valuesView } from "./credential-view.js";
import {
  aside,
  element,
  folded,
  linkToWallet,
  list,
  origin,
  paragraph,
  show,
  showUntilClosed,
  warning,
} from "./dom.js";
import { tellingFields } from "./exposure.js";
import type { Visit } from "./history.js";
import { summaryOf } from "./summary.js";

/** A longer summary is easier to read as a list. */
const SHORT_SUMMARY = 160;
/** Past this, the part that matters may be buried. */
const LONG_SUMMARY = 1000;
/** One other question is a second door. More begin to look like a search. */
const MANY_QUESTIONS = 2;
const NAMED_FIELDS = 5;

export interface Question {
  asker: string;
  request: LoginRequest;
  /** What else the site has asked lately. */
  others: readonly Visit[];
}

function issuerWords({ issuers }: LoginRequest): string {
  return listed(issuers.map(named), "and");
}

function pseudonymView({ topic }: { topic: string }): HTMLElement {
  const meaning = topic
    ? `for the topic ${quoted(topic)}. It will know you each time that it asks about this topic, so it can count you once. It cannot match that to another topic, or another site.`
    : "for this site. It will know you each time that you come back, as with an account. It does not show who you are, and other sites get different ones.";
  return paragraph("It will also get your ", element("strong", {}, "pseudonym"), " ", meaning);
}

function warnings({ request, others }: Question): (HTMLElement | false)[] {
  const telling = tellingFields(request.tree).map(fieldName);
  const fields = telling.length > NAMED_FIELDS ? [...telling.slice(0, NAMED_FIELDS), "more"] : telling;
  const isSearching = others.length >= MANY_QUESTIONS;
  return [
    telling.length > 0 &&
      warning(
        "This could single you out.",
        `Few people may share an answer this exact about your ${listed(fields, "and")}.`,
      ),
    isSearching &&
      warning(
        "This site keeps asking different questions.",
        `It has asked ${others.length} others lately. Together, the answers can narrow down who you are.`,
      ),
    isSearching && folded("Its other questions", list(others.map(({ summary }) => `It asked to be shown ${summary}.`))),
    request.summary.length > LONG_SUMMARY &&
      warning("This question is unusually long.", "The part that matters could be anywhere in it."),
  ];
}

export function askApproval(question: Question, stop: AbortSignal): Promise<boolean> {
  const { summary, sentences, policy, pseudonym, issuers } = question.request;
  const isShort = summary.length <= SHORT_SUMMARY && (sentences.length === 1 || !summary.includes("("));
  const learnt = isShort
    ? [paragraph(`It will learn ${summary}.`)]
    : [paragraph("It will learn all of this:"), list(sentences)];
  const proof = `${issuers.length > 1 ? "credentials" : "a credential"} from ${issuerWords(question.request)}`;
  return consent("Approve", stop, (buttons) =>
    show(
      [origin(question.asker), " asks about you"],
      element("div", { className: "card question" }, ...learnt),
      ...warnings(question),
      pseudonym && pseudonymView(pseudonym),
      aside(`You show this with ${proof}. The site sees nothing else of what is in your wallet.`),
      folded("The exact policy", element("pre", {}, policy)),
      buttons,
    ),
  );
}

function candidateView(candidate: Candidate): HTMLElement[] {
  return candidate.flatMap(({ held, credential }) => [
    element("span", {}, `${named(held.issuer)}, added by `, origin(held.origin)),
    valuesView(credential.values),
    aside(`${expiryWords(held.expires)}. Added on ${momentWords(held.addedAt)}.`),
  ]);
}

/** Gives `undefined` if the visitor declines after all. */
export async function askChoice(question: Question, candidates: Candidate[], stop: AbortSignal) {
  const radios = candidates.map((_, index) => element("input", { type: "radio", name: "choice", checked: !index }));
  const options = candidates.map((candidate, index) =>
    element("label", { className: "card choice" }, radios[index], element("div", {}, ...candidateView(candidate))),
  );
  const effect = question.request.pseudonym
    ? "Each may give you a different pseudonym."
    : "It sees which issuer's key signed the one that you choose.";
  const isApproved = await consent("Approve", stop, (buttons) =>
    show(
      "Choose a credential",
      paragraph("More than one would answer ", origin(question.asker), `. ${effect}`),
      element("div", { role: "radiogroup", ariaLabel: "Credentials" }, ...options),
      buttons,
    ),
  );
  return isApproved ? candidates[radios.findIndex(({ checked }) => checked)] : undefined;
}

function reasonWords(code: ErrorCode, request: LoginRequest): string {
  const from = issuerWords(request);
  const reasons: Partial<Record<ErrorCode, string>> = {
    DECLINED: "You declined.",
    WRONG_AUTHORITY: `The site needs a credential from ${from}, and your wallet has none that it accepts.`,
    NOT_SATISFIED: "Your credential does not show what the site asks for.",
    EXPIRED: `Your credential from ${from} has expired. Get a new one from its issuer.`,
    REVOKED: `Your credential from ${from} has been revoked. Ask its issuer why.`,
    POLICY_INVALID: "The site's question does not fit your credential, or needs a circuit, which no wallet takes.",
    PEER_MISBEHAVED: "The site's request was not in order, so your wallet refused it.",
    UNSUPPORTED_PLATFORM: "Your wallet could not use this browser's storage.",
    LIMIT_EXCEEDED: "The question is too large, or this browser's storage is full.",
  };
  return reasons[code] ?? "Your wallet could not use your credential.";
}

/** The conditions that failed, in words. */
async function missingView({ missing = [] }: AbkeError): Promise<HTMLElement | false> {
  const words = await Promise.all(missing.slice(0, 10).map((text) => summaryOf(text).catch(() => `that ${text}`)));
  return words.length > 0 && list(words.map((each) => `It does not show ${each}.`));
}

/** The one screen that every refusal ends on. With no `request`, the wallet refused before it asked. */
export async function showRefusal(reason: AbkeError, request?: LoginRequest): Promise<void> {
  const unasked =
    "The site's request was not in order, so your wallet refused it. It may be passing on another site's login.";
  const isPlain = request && /^(DECLINED|WRONG_AUTHORITY|EXPIRED|REVOKED)$/.test(reason.code);
  const missing = reason.code === "NOT_SATISFIED" && (await missingView(reason));
  showUntilClosed(
    "You were not logged in",
    paragraph(request ? reasonWords(reason.code, request) : unasked),
    missing,
    aside("The site was told only that the login was declined, and not why. ", linkToWallet("Open your wallet")),
    !isPlain && !missing && folded("Details", element("pre", {}, reason.message)),
  );
}
