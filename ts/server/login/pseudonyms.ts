/** From a server's `pseudonym` option to what its offer asks for. */

import { siteOf, socketUrl } from "../../channel/address.js";
import type { IssuerPublicKey } from "../../credentials/issuer-public-key.js";
import { invalidArgument } from "../../engine/errors.js";
import { checkOptions } from "../../engine/options.js";
import type { PseudonymRequest } from "../../login/handshake.js";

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

function siteOption(site: unknown): string {
  const advice = 'pseudonym.site must be an origin with no path, such as "https://forum.example"';
  if (typeof site !== "string" || !/^(http|ws)s?:/i.test(site) || !URL.canParse(site)) throw invalidArgument(advice);
  const url = socketUrl(site, "pseudonym.site");
  if (url.href !== `${url.origin}/`) throw invalidArgument(advice);
  return siteOf(url.origin);
}

/** A visitor would have one pseudonym for each choice, so neither the issuer nor the site is theirs to pick. */
function theOnly(candidates: readonly string[], option: string, counted: string): string {
  const [first, ...others] = new Set(candidates);
  if (first !== undefined && !others.length) return first;
  throw invalidArgument(`With several ${counted}, say which one pseudonyms are for: pseudonym: { ${option} }`);
}

/** `origins` are those that the site may default to. The handshake checks the topic, and the issuer's keys. */
export function pseudonymRequest(
  choice: PseudonymChoice,
  issuers: readonly IssuerPublicKey[],
  origins: readonly string[],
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
    site: site === undefined ? theOnly(origins.map(siteOf), "site", "audiences") : siteOption(site),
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
