/** The wallet as a pop-up. It serves one call from its opener, and says in plain words why one failed. */

import { type AbkeError, asAbkeError, type ErrorCode } from "../../engine/errors.js";
import type { Call } from "../messages.js";
import { Asker } from "./asker.js";
import { aside, linkToWallet, paragraph, show, showUntilClosed } from "./dom.js";
import { serveIssuance } from "./issuance.js";
import { serveLogin } from "./login.js";
import { checkStorage } from "./records.js";
import { summaryOf } from "./summary.js";

const USED = "abke wallet used";

const GONE = "The site's page was closed, or has given up.";
const OUT_OF_ORDER = "What the site sent was not in order, so your wallet refused it.";

const FAILURES: Partial<Record<ErrorCode, string>> = {
  ABORTED: GONE,
  DECLINED: GONE,
  CONNECTION: "The site's server has stopped answering. Try again from the site.",
  BUSY: "The site's server is busy. Try again later.",
  TIMEOUT: "It took too long. Try again from the site.",
  UNSUPPORTED_VERSION: "The site and your wallet speak different versions. One of them needs an update.",
  UNSUPPORTED_PLATFORM: "Your wallet needs storage and WebAssembly, and this browser blocks or lacks one of them.",
  LIMIT_EXCEEDED: "This browser's storage is full, or what the site sent is too large.",
  INTERNAL: "Something went wrong. Try again from the site.",
};

function showFailure({ code }: AbkeError, call?: Call): void {
  const isAdding = call?.type === "add";
  // A page chooses the code that it ends with.
  const cause = (Object.hasOwn(FAILURES, code) && FAILURES[code]) || OUT_OF_ORDER;
  const isRefused = isAdding && code === "CONNECTION";
  showUntilClosed(
    isAdding ? "Nothing was added" : call ? "You were not logged in" : "Your wallet cannot go on",
    paragraph(isRefused ? "The issuer did not give the credential. Its page may say why." : cause),
    isRefused &&
      aside(
        "An issuer may refuse someone whose earlier credential was in a wallet that has been lost or cleared. If so, ",
        linkToWallet("restore your backup"),
        " and try again, or ask the issuer to enrol you anew.",
      ),
  );
}

/** An opener can load this window again, and so could ask a second question where the visitor expects a Close. */
function claimWindow(): boolean {
  try {
    if (sessionStorage.getItem(USED)) return false;
    sessionStorage.setItem(USED, "yes");
  } catch {
    // With no storage there is nothing to ask about, which the page is told below.
  }
  return true;
}

export async function serveRequest(opener: Window | null): Promise<void> {
  if (!opener) {
    const cause =
      "Its page has gone, or has a Cross-Origin-Opener-Policy that cuts it off from the windows that it opens. ";
    return showUntilClosed("Your wallet cannot reach the site", paragraph(cause, linkToWallet("Open your wallet")));
  }
  if (!claimWindow()) {
    return showUntilClosed("This window has been used", paragraph("Close it, and try again from the site."));
  }
  let asker: Asker | undefined;
  let call: Call | undefined;
  try {
    // The page dials once it hears from the wallet, so the WebAssembly loads first. A failure shows at its next use.
    await summaryOf("true").catch(() => {});
    show("Waiting for the site…");
    asker = await Asker.first(opener);
    if (!asker.isAccountable) {
      asker.mailbox.post({ type: "declined" });
      const reason = "The page that asks is inside another, or is not on a secure connection, so it could be anyone's.";
      return showUntilClosed("Your wallet refused", paragraph(reason));
    }
    call = asker.call();
    await checkStorage();
    await (call.type === "login" ? serveLogin(asker, call) : serveIssuance(asker, call));
  } catch (thrown) {
    const error = asAbkeError(thrown, "INTERNAL", "The wallet failed");
    asker?.mailbox.end(error);
    showFailure(error, call);
  }
}
