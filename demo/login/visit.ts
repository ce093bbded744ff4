/** One visit to a room: the login, then the chat. */

import { AbkeError, type Credential, connect, type HandshakeMessage, type Session } from "abke";
import { byId, fill, h } from "../ui/dom.js";
import { messageOf } from "../ui/format.js";
import { notify } from "../ui/notice.js";
import { askVisitor } from "./approval.js";
import { chat } from "./chat-view.js";
import { fingerprint } from "./fingerprint.js";
import { showHandshake } from "./handshake-view.js";
import { showNextVisit } from "./visits-view.js";

const outcome = byId("outcome");

function logIn(url: string, credentials: readonly Credential[], signal: AbortSignal): Promise<Session> {
  const messages: HandshakeMessage[] = [];
  let readingMs = 0;
  showHandshake(messages);

  return connect(url, {
    credentials,
    signal,
    async approve(request, context) {
      const askedAt = performance.now();
      const answer = await askVisitor(request, context.signal);
      readingMs = performance.now() - askedAt;
      return answer;
    },
    onHandshake(message) {
      messages.push({ ...message, ms: Math.max(0, message.ms - readingMs) });
      readingMs = 0;
      showHandshake(messages);
    },
  });
}

function showFailure(error: unknown): void {
  const { code, missing = [] } = error instanceof AbkeError ? error : {};
  if (code === "DECLINED") {
    notify(outcome, "plain", h("b", {}, "You declined. "), "The server cannot tell whether you would have passed.");
  } else if (code === "NOT_SATISFIED" && missing.length) {
    notify(
      outcome,
      "bad",
      h("b", {}, "Refused. "),
      "Your credentials do not show:",
      h("ul", {}, ...missing.map((condition) => h("li", {}, h("code", {}, condition)))),
      "Only you see this reason. To the server, it looks as if you had declined.",
      missing.some((condition) => condition.includes("geo.seen")) && " Choose a person again for a new check-in.",
    );
  } else {
    notify(outcome, "bad", messageOf(error));
  }
}

/** Shows how the visit goes, and resolves when it is over. `leaving` ends it without a word. */
export async function visit(url: string, credentials: readonly Credential[], leaving: AbortSignal): Promise<void> {
  try {
    // If the server is gone, the login's own error says so.
    const session = await logIn(url, credentials, leaving).finally(() => void showNextVisit().catch(() => {}));
    notify(
      outcome,
      "good",
      h("b", {}, "You are in. "),
      "Your session is ",
      h("code", {}, await fingerprint(session)),
      ".",
    );
    await chat(session, leaving);
    notify(outcome, "plain", "The session has ended. Log in again, and you are a stranger again.");
  } catch (error) {
    showFailure(error);
  }
  if (leaving.aborted) fill(outcome);
}
