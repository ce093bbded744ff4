/** Who this server is, and which pages may talk to it. Neither ever comes from the `Host` header. */

import { siteOf, socketUrl } from "../../channel/address.js";
import { invalidArgument } from "../../engine/errors.js";
import { isLoopbackOrigin, pageOrigin } from "../origins.js";

function listOption(value: unknown): unknown[] {
  return value === undefined ? [] : [value].flat();
}

function originOption(value: unknown): string {
  const origin = pageOrigin(value);
  if (origin) return origin;
  throw invalidArgument('origins must hold the origins of pages, such as "https://app.example"');
}

export class Audiences {
  /** Empty when `audience` was left out. */
  readonly given: readonly string[];
  /** The `origins` option, which each offer repeats for a wallet to check. */
  readonly pages: readonly string[];
  readonly #origins: ReadonlySet<string>;

  constructor(audience: unknown, origins: unknown) {
    this.given = [...new Set(listOption(audience).map((item) => socketUrl(item, "audience").origin))];
    if (audience !== undefined && !this.given.length) throw invalidArgument("audience must not be an empty list");
    const own = this.given.map(siteOf);
    this.pages = [...new Set(listOption(origins).map(originOption))];
    this.#origins = new Set([...own, ...this.pages]);
  }

  checkGiven(): readonly string[] {
    if (this.given.length) return this.given;
    const advice = 'Set it to the origin that clients dial, such as "wss://chat.example", or listen on 127.0.0.1';
    throw invalidArgument(`audience may be left out only on a loopback port. ${advice}`);
  }

  /** The audiences to offer. `loopback` is the server's address, if only this machine can reach it. */
  at(loopback: URL | undefined): readonly string[] {
    if (this.given.length || !loopback) return this.checkGiven();
    const { protocol, hostname, port } = loopback;
    const hostnames = new Set([hostname, "127.0.0.1", "localhost"]);
    return [...hostnames].map((name) => new URL(`${protocol}//${name}:${port}`).origin);
  }

  /** Only browsers send an `Origin`, and only they can be made to connect by another site. */
  allowsOrigin(origin: string | undefined): boolean {
    if (origin === undefined || this.#origins.has(origin)) return true;
    return !this.given.length && isLoopbackOrigin(origin);
  }
}
