/** Drives the server's state machine. It does no I/O: the caller moves the messages, and picks the thread. */

import { callWithCircuits } from "../credentials/circuits.js";
import { IssuerPublicKey } from "../credentials/issuer-public-key.js";
import type { RevocationList } from "../credentials/revocation-list.js";
import type { LoginSuite } from "../credentials/suite.js";
import { toHex } from "../engine/bytes.js";
import { now } from "../engine/clock.js";
import { type AbkeError, errorFromData, invalidArgument } from "../engine/errors.js";
import { type Challenged, SERVER, type Step, type TermsData } from "../engine/operations/login.js";
import type { Operation } from "../engine/operations/operation.js";
import { engineFailure, newHandle, type Runner } from "../engine/runner.js";
import { bytesOf } from "../engine/stored.js";
import type { Circuits } from "../policy/index.js";
import type { Flight, PseudonymRequest, SessionSecrets, Version } from "./handshake.js";
import { ServerIdentity } from "./identity.js";

/** What a server asks of one visitor, and as whom. */
export interface Terms {
  /** The version that the connection has agreed on. */
  version: Version;
  issuers: readonly IssuerPublicKey[];
  policy: string;
  audiences: readonly string[];
  /** The origins of pages that may relay the login to a wallet, beside each audience's own. */
  pages?: readonly string[] | undefined;
  circuits?: Circuits | undefined;
  identity?: ServerIdentity | undefined;
  pseudonym?: PseudonymRequest | undefined;
  /** Lists that have been verified. A revocable key with none is left out of the offer. */
  lists?: readonly RevocationList[] | undefined;
  /** Hears of a bare word in the policy that is read as another issuer's field. It throws to refuse the policy. */
  onAmbiguity?(error: AbkeError): void;
}

type OpenTerms = Omit<Terms, "policy"> & { policy?: string | undefined };

function suiteOfIssuers(issuers: unknown): LoginSuite {
  if (
    !Array.isArray(issuers) ||
    !issuers.length ||
    !Array.from(issuers).every((key) => key instanceof IssuerPublicKey)
  ) {
    throw invalidArgument("issuers must list at least one IssuerPublicKey: issuer.publicKey, or IssuerPublicKey.from");
  }
  const { name, curve, scheme } = issuers[0] as IssuerPublicKey;
  const other = (issuers as IssuerPublicKey[]).find((key) => key.curve !== curve || key.scheme !== scheme);
  if (!other) return { curve, scheme };
  const difference = `"${name}" uses ${scheme} on ${curve}, and "${other.name}" ${other.scheme} on ${other.curve}`;
  throw invalidArgument(`A server's issuers must share one curve and one scheme, but ${difference}`);
}

function termsData(terms: OpenTerms, needsPolicy = true): TermsData {
  const { version, issuers, policy, audiences, pages, identity, pseudonym, lists = [] } = terms;
  if (typeof policy !== "string" && (policy !== undefined || needsPolicy)) {
    throw invalidArgument("The policy must be a string");
  }
  if (identity !== undefined && !(identity instanceof ServerIdentity)) {
    throw invalidArgument("identity must be a ServerIdentity. Load a stored one with ServerIdentity.from");
  }
  return {
    version,
    issuers: issuers.map(bytesOf),
    policy,
    audiences,
    pages,
    identity: identity && bytesOf(identity),
    pseudonym,
    lists: lists.map(bytesOf),
    now: now(),
  };
}

/** Refuses bad issuers, circuits or a bad policy, and fills that runner's caches for the first login. */
export async function checkTerms(runner: Runner, terms: OpenTerms): Promise<void> {
  const suite = suiteOfIssuers(terms.issuers);
  const input = termsData(terms, false);
  const { ambiguity } = await callWithCircuits(runner, SERVER.checkTerms, input, suite, terms.circuits);
  if (ambiguity) terms.onAmbiguity?.(errorFromData(ambiguity));
}

/** Adds one garbling to that runner's pool for this policy. False, with none added, when the pool is full. */
export async function garbleAhead(runner: Runner, terms: Terms, poolSize: number): Promise<boolean> {
  const suite = suiteOfIssuers(terms.issuers);
  return callWithCircuits(runner, SERVER.garbleAhead, { ...termsData(terms), poolSize }, suite, terms.circuits);
}

/** One visitor's login. Any error ends it and frees its state. */
export class ServerHandshake {
  /** The policy as offered: canonical, with `today` and `now` resolved. */
  readonly policy: string;
  readonly #runner: Runner;
  readonly #suite: LoginSuite;
  readonly #handle: number;
  #maxNextBytes: number;
  #issuerKeys: { name: string; keyId: string }[] = [];
  /** The last step frees the state however it ends, which saves each login a call to its worker. */
  #holdsState = true;
  /** The step in flight, which would put the state back after a discard that overtook it. */
  #step: Promise<unknown> = Promise.resolve();

  private constructor(runner: Runner, suite: LoginSuite, handle: number, offer: Flight & { policy: string }) {
    this.#runner = runner;
    this.#suite = suite;
    this.#handle = handle;
    this.#maxNextBytes = offer.maxNextBytes;
    this.policy = offer.policy;
  }

  /** Answers a hello. It is cheap once the policy is compiled, and holds no garbling. */
  static async offer(
    runner: Runner,
    terms: Terms,
    hello: Uint8Array,
  ): Promise<{ handshake: ServerHandshake; offer: Uint8Array }> {
    const [suite, handle] = [suiteOfIssuers(terms.issuers), newHandle()];
    const input = { ...termsData(terms), handle, message: hello };
    const offer = await callWithCircuits(runner, SERVER.offer, input, suite, terms.circuits);
    const handshake = new ServerHandshake(runner, suite, handle, offer);
    try {
      if (offer.ambiguity) terms.onAmbiguity?.(errorFromData(offer.ambiguity));
    } catch (error) {
      handshake.discard();
      throw error;
    }
    return { handshake, offer: offer.message };
  }

  /**
   * Answers each key message with a challenge, or gives the error that ended that login: `DECLINED` for a decline.
   * The logins of one runner and suite are verified in one multi-pairing.
   */
  static async challenge(
    batch: readonly { handshake: ServerHandshake; message: Uint8Array }[],
  ): Promise<(Uint8Array | AbkeError)[]> {
    const results = new Array<Uint8Array | AbkeError>(batch.length);
    const entries = batch.map((entry, index) => ({ ...entry, index }));
    const leaderOf = (handshake: ServerHandshake) => entries.find((entry) => entry.handshake.#goesWith(handshake));

    const steps = entries
      .filter((entry) => leaderOf(entry.handshake) === entry)
      .map(async ({ handshake: leader }) => {
        const members = entries.filter(({ handshake }) => handshake.#goesWith(leader));
        const logins = members.map(({ handshake, message }) => ({ handle: handshake.#handle, message }));
        const step = leader.#runner.call(SERVER.challenge, { logins }, leader.#suite);
        for (const { handshake } of members) handshake.#step = step;
        try {
          const answers = await step;
          for (const [place, { handshake, index }] of members.entries()) {
            results[index] = handshake.#challenged(answers[place] as Challenged);
          }
        } catch (error) {
          for (const { index } of members) results[index] = engineFailure(error);
        }
      });
    await Promise.all(steps);
    return results;
  }

  /** The most bytes that the visitor's next message may have. */
  get maxNextBytes(): number {
    return this.#maxNextBytes;
  }

  /** After the challenge, the key of each issuer that the visitor's credentials are under. */
  get issuerKeys(): { name: string; keyId: string }[] {
    return this.#issuerKeys;
  }

  /** Version 1 only. Takes the one commitment, and opens the challenge. */
  async open(commit: Uint8Array): Promise<Uint8Array> {
    const { message, maxNextBytes } = await this.#call(SERVER.open, commit);
    this.#maxNextBytes = maxNextBytes;
    return message;
  }

  /** Takes a finish, or version 1's reveal, which gets an `accept`. Resolves only if the visitor had the true labels. */
  async accept(message: Uint8Array): Promise<{ accept?: Uint8Array; secrets: SessionSecrets }> {
    this.#holdsState = false;
    return this.#call(SERVER.accept, message);
  }

  /** Frees the state. Safe at any time, and more than once. */
  discard(): void {
    if (!this.#holdsState) return;
    const free = (): Promise<void> => this.#runner.call(SERVER.discardServer, { handle: this.#handle }, this.#suite);
    // A runner that has died took the state with it.
    this.#step.then(free, free).catch(() => {});
  }

  #goesWith(other: ServerHandshake): boolean {
    const [mine, theirs] = [this.#suite, other.#suite];
    return this.#runner === other.#runner && mine.curve === theirs.curve && mine.scheme === theirs.scheme;
  }

  #challenged(answer: Challenged): Uint8Array | AbkeError {
    // The step's result holds a whole batch of challenges, which must not live as long as this login.
    this.#step = Promise.resolve();
    if (answer.error) return errorFromData(answer.error);
    this.#maxNextBytes = answer.maxNextBytes;
    this.#issuerKeys = answer.issuerKeys.map(({ name, keyId }) => ({ name, keyId: toHex(keyId) }));
    return answer.message;
  }

  #call<Output>(operation: Operation<Step, Output>, message: Uint8Array): Promise<Output> {
    const step = this.#runner.call(operation, { handle: this.#handle, message }, this.#suite);
    this.#step = step;
    return step;
  }
}
