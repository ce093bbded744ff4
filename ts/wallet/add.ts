/** Blind issuance into a wallet. The page carries three messages, and never holds the credential. */

import { misbehaved } from "../channel/socket.js";
import { isBytes } from "../engine/bytes.js";
import { asAbkeError, invalidArgument } from "../engine/errors.js";
import { checkFunction, checkOptions, refuseOptions } from "../engine/options.js";
import type { StoredForm } from "../engine/stored.js";
import { declined, storedFormOption, WALLET_OPTIONS, type WalletOptions, withWallet } from "./pop-up.js";

type Answer = Uint8Array | ArrayBuffer;

/**
 * The options of `addToWallet`.
 *
 * @example
 * await addToWallet({ wallet, issuerKey, offer: () => post("/offer"), respond: (request) => post("/respond", request) });
 */
export interface AddToWalletOptions extends WalletOptions {
  /** The issuer's public key, as its `toText` or `toBytes` gives it. */
  issuerKey: StoredForm;
  /** Fetches what `issuer.offer` gives. */
  offer(): Answer | Promise<Answer>;
  /** Takes the wallet's request to `issuer.complete`, and fetches the response. It is called once the visitor agrees. */
  respond(request: Uint8Array<ArrayBuffer>): Answer | Promise<Answer>;
}

async function fromIssuer(name: string, fetchIt: () => Answer | Promise<Answer>): Promise<Uint8Array> {
  let answer: unknown;
  try {
    answer = await fetchIt();
  } catch (error) {
    throw asAbkeError(error, "CONNECTION", "The issuer did not give the credential");
  }
  const bytes = answer instanceof ArrayBuffer ? new Uint8Array(answer) : answer;
  if (!isBytes(bytes)) throw invalidArgument(`${name} must give the issuer's bytes, as a Uint8Array or an ArrayBuffer`);
  return storedFormOption(bytes, `What ${name} gave`) as Uint8Array;
}

/**
 * Offers the visitor a credential for their wallet, and resolves once it is stored there.
 * Call it within a click, before any `await`, or the browser blocks the window.
 *
 * @example
 * button.onclick = () =>
 *   addToWallet({ wallet, issuerKey, offer: () => post("/offer"), respond: (request) => post("/respond", request) });
 * @throws `DECLINED` if the visitor declines or closes the window. `UNSUPPORTED_PLATFORM` if the window is blocked or
 * the wallet has no storage. `CONNECTION` if the wallet cannot be reached, or if `offer` or `respond` throws, with
 * that as its `cause`. `MALFORMED`, `WRONG_AUTHORITY` or `PEER_MISBEHAVED` for a bad key, offer or response. Otherwise
 * `INVALID_ARGUMENT`, `LIMIT_EXCEEDED`, `TIMEOUT`, `ABORTED`, `UNSUPPORTED_VERSION` or `INTERNAL`.
 */
export async function addToWallet(options: AddToWalletOptions): Promise<void> {
  refuseOptions(arguments[1], "addToWallet");
  const checked = checkOptions(options, "addToWallet", [...WALLET_OPTIONS, "issuerKey", "offer", "respond"]);
  const issuerKey = storedFormOption(checked.issuerKey, "issuerKey");
  checkFunction(checked.offer, "offer");
  checkFunction(checked.respond, "respond");

  return withWallet(checked, "Adding the credential", async ({ ready, call }) => {
    const [offer] = await Promise.all([fromIssuer("offer", () => options.offer()), ready]);
    const wallet = call({ type: "add", issuerKey, offer });
    const step = await wallet.next();
    if (step.type !== "send") throw declined();
    const response = await fromIssuer("respond", () => options.respond(new Uint8Array(step.message)));
    wallet.post({ type: "message", message: response });
    if ((await wallet.next()).type !== "added") throw misbehaved("the wallet sent a message of no known form");
  });
}
