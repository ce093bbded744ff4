/** Drives the client's state machine over a `Link`. */

import { siteOf } from "../channel/address.js";
import { callWithCircuits } from "../credentials/circuits.js";
import { Credential } from "../credentials/credential.js";
import { isLarge, type LoginSuite } from "../credentials/suite.js";
import { type Bytes, webCrypto } from "../engine/bytes.js";
import { now } from "../engine/clock.js";
import { AbkeError, asAbkeError, errorFromData, invalidArgument } from "../engine/errors.js";
import { DEFAULT_CURVE, type Suite } from "../engine/modules.js";
import { CLIENT, type Handle, type Hello } from "../engine/operations/login.js";
import type { Operation } from "../engine/operations/operation.js";
import { newHandle, type Runner } from "../engine/runner.js";
import { bytesOf, type StoredForm, unpackStored } from "../engine/stored.js";
import { runnerFor } from "../engine/worker.js";
import { describeOutline } from "../policy/describe.js";
import type { Circuits, PolicyDescription } from "../policy/index.js";
import { nextDeclineSlot } from "./decline-slot.js";
import type { Flight, LoginRequest, PseudonymRequest, SessionSecrets, Version } from "./handshake.js";
import { ServerKey } from "./identity.js";
import type { Link } from "./link.js";

export interface PrepareOptions {
  credentials: readonly Credential[];
  circuits?: Circuits | undefined;
  serverKey?: ServerKey | StoredForm | undefined;
  /** Unlinks each credential whole before dialling, which is more work in all but less after the offer. */
  ahead?: boolean | undefined;
  /** The seed of the key shares, to start one login again. Of all the runs from one seed, only one may send its answer. */
  secret?: Uint8Array | undefined;
}

export interface RunOptions {
  /** The version that the link's two ends have agreed on. */
  version: Version;
  /** The origin that was dialled. */
  audience: string;
  /** The origin of a page that relays the login, and will get its session. The offer must name it. */
  page?: string | undefined;
  /** Whether a pseudonym may be shown. Its site must be `page` if that is given, and otherwise the audience. */
  pseudonyms?: boolean | undefined;
  approve(request: LoginRequest): Promise<boolean> | boolean;
}

const FIRST_DECLINE_MS = 50;

/**
 * Frees what a prepared login holds in WebAssembly, if its owner drops it without a `run` or a `discard`.
 * Cloudflare Workers have no such registry under a compatibility date before May 2025.
 */
const dropped =
  typeof FinalizationRegistry === "function"
    ? /* @__PURE__ */ new FinalizationRegistry<() => void>((free) => free())
    : undefined;

/** Made outside the class, so that it does not keep the login alive. */
function releaser(runner: Runner, suites: readonly LoginSuite[], handle: number): () => void {
  return () => {
    for (const suite of suites) runner.call(CLIENT.discardClient, { handle }, suite).catch(() => {});
  };
}

function isSuite(suite: Suite, { curve, scheme }: Suite): boolean {
  return suite.curve === curve && suite.scheme === scheme;
}

/** The different suites of these credentials. With none, any module can decline. */
function suitesOf(credentials: readonly Credential[]): LoginSuite[] {
  const all = credentials.map(({ issuer: { curve, scheme } }) => ({ curve, scheme }));
  const suites = all.filter((suite) => all.find((other) => isSuite(suite, other)) === suite);
  return suites.length ? suites : [{ curve: DEFAULT_CURVE, scheme: "elh" }];
}

function checkCredentials(credentials: unknown): readonly Credential[] {
  if (Array.isArray(credentials) && Array.from(credentials).every((item) => item instanceof Credential)) {
    return credentials;
  }
  throw invalidArgument("credentials must be a list of Credential objects. Load stored ones with Credential.from");
}

function pinnedKey(serverKey: PrepareOptions["serverKey"]): Bytes | undefined {
  if (serverKey === undefined) return undefined;
  return serverKey instanceof ServerKey ? bytesOf(serverKey) : unpackStored(serverKey, "ServerKey").bytes;
}

function tooLong(): AbkeError {
  return new AbkeError("PEER_MISBEHAVED", "The server sent a message that is too long for this step of the login");
}

async function exchange(link: Link, { message, maxNextBytes }: Flight): Promise<Uint8Array> {
  await link.send(message);
  const answer = await link.receive(maxNextBytes).catch((error: unknown) => {
    throw error instanceof AbkeError && error.code === "LIMIT_EXCEEDED" ? tooLong() : error;
  });
  if (answer.length > maxNextBytes) throw tooLong();
  return answer;
}

/** Sends version 2's last message, which gets no answer. */
async function finish(link: Link, message: Uint8Array, secrets: SessionSecrets): Promise<SessionSecrets> {
  try {
    await link.send(message);
    return secrets;
  } catch (error) {
    for (const secret of [secrets.send, secrets.receive, secrets.exporter]) secret.fill(0);
    throw error;
  }
}

/** Otherwise a page could relay another site's login, and keep the session. */
function foreignPage(page: string | undefined, offer: { audiences: string[]; pages: string[] }): AbkeError | undefined {
  const own = offer.audiences.map(siteOf);
  if (page === undefined || own.includes(page) || offer.pages.includes(page)) return undefined;
  const advice = "If the page is the server's own, add it to the server's origins";
  return new AbkeError("PEER_MISBEHAVED", `The server does not name ${page} as one of its pages. ${advice}`);
}

/** Without the check of the site, one server could collect its visitors' pseudonyms at another. */
function unwantedPseudonym(asked: PseudonymRequest | undefined, options: RunOptions): AbkeError | undefined {
  if (!asked) return undefined;
  if (options.pseudonyms !== true) {
    return new AbkeError("DECLINED", "The server asks for a pseudonym. To allow that, pass { pseudonyms: true }");
  }
  const site = options.page ?? siteOf(options.audience);
  if (asked.site === site) return undefined;
  const advice = "Check the URL and the server's pseudonym.site";
  return new AbkeError(
    "PEER_MISBEHAVED",
    `The server asks for the pseudonym for ${asked.site}, not ${site}. ${advice}`,
  );
}

/**
 * One login, ready to dial. The hello and the offer need no curve, so the same state is started, from one seed, in
 * the module of each curve and scheme that a credential has. Only one of them goes on past the offer.
 */
export class PreparedLogin {
  readonly #runner: Runner;
  readonly #handle = newHandle();
  readonly #suites: readonly LoginSuite[];
  readonly #free: () => void;
  #suite: LoginSuite;
  #hellos: Hello[] | undefined;
  #running = false;

  private constructor(runner: Runner, credentials: readonly Credential[]) {
    this.#runner = runner;
    this.#suites = suitesOf(credentials);
    this.#suite = this.#suites[0] as LoginSuite;
    this.#free = releaser(runner, this.#suites, this.#handle);
    dropped?.register(this, this.#free, this);
  }

  /**
   * Does all the loading and checking that could otherwise show in the timing of the handshake, and calls `onLoaded`.
   * What is left after that, compiling and drawing one module's key shares, may overlap a dial.
   */
  static async prepare(options: PrepareOptions, onLoaded?: () => void): Promise<PreparedLogin> {
    const { circuits, ahead = false } = options;
    const credentials = [...new Set(checkCredentials(options.credentials))];
    const serverKey = pinnedKey(options.serverKey);
    if (typeof ahead !== "boolean") throw invalidArgument("ahead must be true or false");

    const large = circuits !== undefined || credentials.map(bytesOf).some(isLarge);
    const login = new PreparedLogin(runnerFor({ large }), credentials);
    const secret = options.secret?.slice() ?? webCrypto().getRandomValues(new Uint8Array(32));
    const inputFor = (suite: LoginSuite) => {
      return { credentials: credentials.filter(({ issuer }) => isSuite(suite, issuer)).map(bytesOf), serverKey };
    };
    try {
      if (onLoaded) {
        await callWithCircuits(login.#runner, CLIENT.load, inputFor(login.#suite), login.#suite, circuits);
      }
      // The first suite goes last, so that the time until the hello does not show how many others there are.
      for (const suite of [...login.#suites].reverse()) {
        if (suite === login.#suite) onLoaded?.();
        const input = { ...inputFor(suite), handle: login.#handle, secret, ahead };
        login.#hellos = await callWithCircuits(login.#runner, CLIENT.hello, input, suite, circuits);
      }
      return login;
    } catch (error) {
      login.discard();
      throw error;
    } finally {
      secret.fill(0);
    }
  }

  /** Logs in. If it declines, it tells the server only that, and then throws the reason. */
  async run(link: Link, options: RunOptions): Promise<SessionSecrets> {
    const hello = this.#hellos?.find(({ version }) => version === options.version);
    if (!hello) throw invalidArgument("A prepared login can be used only once. Prepare another");
    this.#hellos = undefined;
    this.#running = true;
    try {
      const key = await this.#answerOffer(link, await exchange(link, hello), options);
      const proof = await this.#step(CLIENT.prove, { message: await exchange(link, key) });
      if (proof.secrets) return await finish(link, proof.message, proof.secrets);
      const reveal = await this.#step(CLIENT.reveal, { message: await exchange(link, proof) });
      return await this.#step(CLIENT.confirm, { message: await exchange(link, reveal) });
    } finally {
      this.#running = false;
      this.discard();
    }
  }

  /** Frees a login that will not be run. One that is running frees itself when its link ends. */
  discard(): void {
    this.#hellos = undefined;
    if (this.#running) return;
    dropped?.unregister(this);
    this.#free();
  }

  /** Returns the key message, or sends a decline and throws. */
  async #answerOffer(link: Link, message: Uint8Array, options: RunOptions): Promise<Flight> {
    const { version, audience, page, approve } = options;
    const input = { version, message, audience, now: now() };
    const offer = await this.#step(CLIENT.readOffer, input);
    const { issuers, policy, pseudonym, unreadable } = offer;

    let refusal = unreadable
      ? errorFromData(unreadable)
      : (foreignPage(page, offer) ?? unwantedPseudonym(pseudonym, options));
    try {
      const asked = { audience, issuers, policy, ...(pseudonym && { pseudonym }) };
      if (!refusal && (await approve(Object.assign(await this.#describe(policy), asked))) !== true) {
        refusal = new AbkeError("DECLINED", "The login was not approved: approve did not return true");
      }
    } catch (error) {
      refusal = asAbkeError(error, "DECLINED", "The login was not approved, because approve threw");
    }
    const answeredAt = performance.now();

    // With no credential in the offer's suite, the first module finds none that fits, and declines.
    const offered = this.#suites.find((suite) => isSuite(suite, offer));
    if (!refusal && offered && offered !== this.#suite) {
      this.#suite = offered;
      await this.#step(CLIENT.readOffer, input);
    }
    const answer = refusal ? await this.#step(CLIENT.decline, {}) : await this.#step(CLIENT.answer, {});
    if (!answer.declined) return answer;

    await nextDeclineSlot(answeredAt, FIRST_DECLINE_MS);
    // The reason matters more to the caller than a server that has already gone.
    await link.send(answer.message, { declines: true }).catch(() => {});
    throw refusal ?? errorFromData(await this.#step(CLIENT.explain, {}));
  }

  async #describe(text: string): Promise<PolicyDescription> {
    return describeOutline(await this.#runner.call(CLIENT.outline, { text }, this.#suite));
  }

  #step<Input extends Handle, Output>(
    operation: Operation<Input, Output>,
    input: NoInfer<Omit<Input, "handle">>,
  ): Promise<Output> {
    return this.#runner.call(operation, { ...input, handle: this.#handle } as Input, this.#suite);
  }
}
