/** From a server's `pseudonym` option to what its offer asks for. */

import { siteOf, socketUrl } from "../../channel/address.js";
import type { IssuerPublicKey } from "../../credentials/issuer-public-key.js";
import { invalidArgument } from "../../engine/errors.js";
import { checkOptions } from "../../engine/options.js";
import type { PseudonymRequest } from "../../login/handshake.js";
import type { Audiences } from "./audience.js";

/**
 * Which pseudonym a server asks for. `true` stands for `{}`, and `false` asks for none.
 *
 * @example
 * await createServer({ ...options, pseudonym: { topic: "poll 7" } });
 */
export type PseudonymChoice =
  | boolean
  | {
      /** Text that the visitor sees. Each topic has pseudonyms of its own. Default: `""`, a lasting account. */
      topic?: string;
      /** The name of the issuer whose credential gives it. Needed with several issuers. */
      issuer?: string;
      /** The origin that it is for. Default: the audience's. Needed with several audiences. */
      site?: string;
    };

function siteOption(site: unknown, audiences: Audiences): string {
  const advice = 'pseudonym.site must be an origin with no path, such as "https://forum.example"';
  if (typeof site !== "string" || !/^(http|ws)s?:/i.test(site) || !URL.canParse(site)) throw invalidArgument(advice);
  const url = socketUrl(site, "pseudonym.site");
  if (url.href !== `${url.origin}/`) throw invalidArgument(advice);
  const origin = siteOf(url.origin);
  if (!audiences.given.length || audiences.allowsOrigin(origin)) return origin;
  throw invalidArgument(`No client would accept pseudonym.site ${origin}. It must be an audience, or one of origins`);
}

/** A visitor would have one pseudonym for each choice, so neither the issuer nor the site is theirs to pick. */
function theOnly(candidates: readonly string[], option: string, counted: string): string {
  const [first, ...others] = new Set(candidates);
  if (first !== undefined && !others.length) return first;
  throw invalidArgument(`With several ${counted}, say which one pseudonyms are for: pseudonym: { ${option} }`);
}

/** With no audience, the site defaults to the origin of `address`. The handshake checks the topic, and the issuer's keys. */
export function pseudonymRequest(
  choice: PseudonymChoice,
  issuers: readonly IssuerPublicKey[],
  audiences: Audiences,
  address: string,
): PseudonymRequest | undefined {
  if (choice === false) return undefined;
  if (choice !== true && Object.prototype.toString.call(choice) !== "[object Object]") {
    throw invalidArgument(
      "pseudonym must be true, false, { topic, issuer, site }, or a function that gives one of those",
    );
  }
  const {
    topic = "",
    issuer,
    site,
  } = checkOptions(choice === true ? {} : choice, "pseudonym", ["topic", "issuer", "site"]);
  if (typeof topic !== "string") throw invalidArgument("pseudonym.topic must be a string");
  if (issuer !== undefined && typeof issuer !== "string")
    throw invalidArgument("pseudonym.issuer must be an issuer's name");
  return {
    site:
      site === undefined
        ? theOnly((audiences.given.length ? audiences.given : [address]).map(siteOf), "site", "audiences")
        : siteOption(site, audiences),
    topic,
    issuer:
      issuer ??
      theOnly(
        issuers.map((key) => key?.name),
        "issuer",
        "issuers",
      ),
  };
}
