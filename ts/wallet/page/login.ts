/** A login, from the page's call to its session or its refusal. */

import { AbkeError, asAbkeError } from "../../engine/errors.js";
import type { Credential } from "../../index.js";
import { nextDeclineSlot } from "../../login/decline-slot.js";
import type { LoginCall } from "../messages.js";
import type { Asker } from "./asker.js";
import { candidatesFor } from "./candidates.js";
import { show } from "./dom.js";
import { Handshake } from "./handshake.js";
import { readVisits, record, visitOf } from "./history.js";
import { askApproval, askChoice, type Question, showRefusal } from "./question-view.js";
import { otherQuestions } from "./questions.js";

/** Long enough to read, load and try the credentials, all of which comes after the click. */
const FIRST_DECLINE_MS = 1000;

/** The credentials that the visitor agrees to use. It throws the reason if there are none. */
async function agree(question: Question, handshake: Handshake, stop: AbortSignal, clicked: () => void) {
  const refusal = new AbkeError("DECLINED", "The visitor declined");
  const isApproved = await askApproval(question, stop);
  clicked();
  if (!isApproved) throw refusal;

  const candidates = await candidatesFor(question.request, handshake);
  let [chosen] = candidates;
  if (candidates.length > 1) {
    chosen = await askChoice(question, candidates, stop);
    clicked();
  }
  if (!chosen) throw refusal;
  return chosen.map(({ credential }): Credential => credential);
}

export async function serveLogin(asker: Asker, call: LoginCall): Promise<void> {
  const handshake = new Handshake(asker, call);
  const request = await handshake.question();
  if (request instanceof AbkeError) {
    if (request.code === "UNSUPPORTED_VERSION") throw request;
    handshake.decline();
    return showRefusal(request);
  }

  const visit = await visitOf(asker.origin, request);
  const question = { asker: asker.origin, request, others: otherQuestions(await readVisits(asker.origin), visit) };
  let clickedAt = performance.now();
  function clicked(): void {
    clickedAt = performance.now();
    show("One moment…");
  }

  try {
    const credentials = await agree(question, handshake, asker.stop, clicked);
    // The history is written first, so that no site is told what it does not show.
    const { pseudonym, ...secrets } = await handshake.logIn(credentials, () => record({ ...visit, told: true }));
    asker.finish({ type: "session", secrets, pseudonym });
    for (const secret of Object.values(secrets)) secret.fill(0);
  } catch (thrown) {
    asker.stop.throwIfAborted();
    // Once the key has gone, the page must not learn where or why the login failed.
    if (handshake.isAnswered) throw new AbkeError("PEER_MISBEHAVED", "The server's challenge was not in order");
    // The refusal must be the same if the history cannot be written.
    await record({ ...visit, told: false }).catch(() => {});
    await nextDeclineSlot(clickedAt, FIRST_DECLINE_MS);
    handshake.decline();
    await showRefusal(asAbkeError(thrown, "INTERNAL", "The login failed"), request);
  }
}
