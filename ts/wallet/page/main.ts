/** The wallet's page. */

import { isLocalName, isLoopback } from "../../channel/address.js";
import { REQUEST_FRAGMENT } from "../messages.js";
import { paragraph, show } from "./dom.js";
import { serveRequest } from "./request.js";

/** With its files kept in the browser, the wallet's host does not hear of each login. */
function keepFiles(): void {
  // On a bare loopback address, the worker would go on answering for whichever program takes the port next.
  if (isLoopback(location.hostname)) return;
  const updateViaCache = isLocalName(location.hostname) ? "none" : "all";
  // The wallet works without it, as it must in a private window.
  navigator.serviceWorker?.register("service-worker.js", { updateViaCache }).catch(() => {});
}

if (window.top !== window) {
  // A static host may send no headers, and a policy in the page itself cannot forbid framing.
  show("Your wallet does not open inside another page", paragraph("That page could cover it, and steer your clicks."));
} else if (!isSecureContext) {
  show("Your wallet cannot start", paragraph("It must be served over https, or from localhost."));
} else {
  keepFiles();
  if (location.hash === REQUEST_FRAGMENT) await serveRequest(window.opener);
  else await (await import("./home.js")).showHome();
}
