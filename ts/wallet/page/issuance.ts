/** Blind issuance, from the page's call to a stored credential. It only ever adds. */

import { Credential, IssuerPublicKey, type OfferedCredential } from "../../index.js";
import { listed, named } from "../../policy/words.js";
import { type AddCall, MAX_PART_LENGTH } from "../messages.js";
import type { Asker } from "./asker.js";
import { consent } from "./consent.js";
import { expiryWords, valuesView, visible } from "./credential-view.js";
import { aside, element, linkToWallet, origin, paragraph, show, showUntilClosed, warning } from "./dom.js";
import { askForPersistence, heldCredential, keep, rivalsOf, secretFor } from "./holdings.js";

async function askToAdd(asker: Asker, issuer: string, { values, expires, subject }: OfferedCredential) {
  const rivals = await rivalsOf(issuer, asker.origin);
  return consent("Add", asker.stop, (buttons) =>
    show(
      [origin(asker.origin), " offers you a credential"],
      element(
        "div",
        { className: "card" },
        element("h2", {}, `Issued under the name ${named(issuer)}`),
        valuesView(values),
        aside(`${expiryWords(expires)}.`, subject !== undefined && ` The issuer knows you as ${visible(subject)}.`),
      ),
      rivals.length > 0 &&
        warning(
          "Another site already uses this name.",
          `Your wallet knows ${named(issuer)} from ${listed(rivals, "and")}. This one may be posing as it, to recognise you later.`,
        ),
      aside("Anyone can issue under any name. Add it only if you trust this site."),
      subject !== undefined &&
        aside(
          "It can give you accounts, which rest on a secret that only this wallet has. Browsers clear storage, so once it is added, ",
          linkToWallet("make a backup"),
          ".",
        ),
      buttons,
    ),
  );
}

export async function serveIssuance(asker: Asker, call: AddCall): Promise<void> {
  const key = await IssuerPublicKey.from(call.issuerKey);
  const offered = await Credential.readOffer(key, call.offer);
  if (!(await askToAdd(asker, key.name, offered))) {
    asker.mailbox.post({ type: "declined" });
    return showUntilClosed("Nothing was added", paragraph("You declined."));
  }

  show("Waiting for the issuer…");
  askForPersistence();
  const { subject } = offered;
  const secret =
    subject === undefined ? undefined : await secretFor({ origin: asker.origin, issuer: key.name, subject });
  const pending = await Credential.request(key, call.offer, { holderSecret: secret?.holderSecret });
  asker.mailbox.post({ type: "send", message: pending.request });
  const credential = await pending.finish(await asker.bytes(MAX_PART_LENGTH));
  await keep(heldCredential(credential, asker.origin, secret?.id));
  asker.finish({ type: "added" });
}
