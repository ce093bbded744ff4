/** The server's side of the handshake: which worker does the work, and when. */

import { importKeys, type SessionKeys } from "../../channel/session.js";
import { AbkeError } from "../../engine/errors.js";
import type { Version } from "../../login/handshake.js";
import { checkTerms, ServerHandshake, type Terms } from "../../login/server-handshake.js";
import { type PoolRunner, WorkerPool } from "../worker-pool.js";
import { Batcher } from "./batcher.js";
import { GarblingPool } from "./garbling-pool.js";
import { type Counters, type ServerMetrics, timed } from "./metrics.js";
import type { ServerLimits } from "./options.js";
import type { Learned } from "./server-session.js";

/** How long the server must have had no login before it counts as idle. */
const IDLE_MS = 25;

/** A client, as the handshake sees it. */
export interface Peer {
  /** Why the connection has ended, if it has. */
  readonly left: AbkeError | undefined;
  /** Sends the offer, and waits while a person reads it. */
  propose(offer: Uint8Array, maxBytes: number): Promise<Uint8Array>;
  /** Sends a later message, and waits for the answer. */
  ask(message: Uint8Array, maxBytes: number): Promise<Uint8Array>;
  /** Lets records follow the next answer. They are held unread until there is a session. */
  expectRecords(): void;
}

export interface Accepted extends Omit<Learned, "request"> {
  /** Version 1's last message, which is still to be sent. */
  accept: Uint8Array | undefined;
  keys: SessionKeys;
}

/** What is kept for each runner. */
interface Station {
  batcher: Batcher;
  garblings: GarblingPool;
  /** Settles when the offers that are queued there have been made. */
  offers: Promise<unknown>;
}

export class Logins {
  readonly #workers: WorkerPool;
  readonly #limits: ServerLimits;
  readonly #counters: Counters;
  readonly #stations = new WeakMap<PoolRunner, Station>();
  #active = 0;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(workers: number, limits: ServerLimits, counters: Counters) {
    this.#workers = new WorkerPool(workers);
    this.#limits = limits;
    this.#counters = counters;
  }

  get load(): Pick<ServerMetrics, "workerDeaths"> & { logins: number; workers: number } {
    return { logins: this.#active, workers: this.#workers.runners.length, workerDeaths: this.#workers.deaths };
  }

  /** The refusal, if no more logins fit. */
  get busy(): AbkeError | undefined {
    const { logins } = this.#limits;
    return this.#active < logins
      ? undefined
      : new AbkeError("BUSY", `The limit of ${logins} logins at once is reached`);
  }

  check(terms: Parameters<typeof checkTerms>[1]): Promise<void> {
    return this.#workers.run((runner) => checkTerms(runner, terms));
  }

  /** Answers a hello. A rejection ends the login, whose state is gone either way. */
  async run(peer: Peer, terms: Terms, hello: Uint8Array): Promise<Accepted> {
    const runner = this.#workers.pick();
    const release = runner.lease();
    let handshake: ServerHandshake | undefined;
    try {
      // The offer gets no name here, which would keep it in memory for as long as the visitor takes.
      const offered = await timed(this.#counters.timings.offer, () => this.#offer(peer, runner, terms, hello)).then(
        ({ handshake: started, offer }) => ({ started, key: peer.propose(offer, started.maxNextBytes) }),
      );
      handshake = offered.started;
      const accepted = await this.#prove(peer, runner, handshake, terms.version, await offered.key);
      this.#station(runner).garblings.used(terms, accepted);
      return accepted;
    } finally {
      handshake?.discard();
      release();
      this.#fillWhenIdle();
    }
  }

  close(): Promise<void> {
    clearTimeout(this.#idleTimer);
    return this.#workers.close();
  }

  /** A runner makes one offer at a time, or hellos that came together would all hold a compilation at once. */
  #offer(peer: Peer, runner: PoolRunner, terms: Terms, hello: Uint8Array): ReturnType<typeof ServerHandshake.offer> {
    const station = this.#station(runner);
    const offering = station.offers.then(() => {
      if (peer.left) throw peer.left;
      return ServerHandshake.offer(runner, terms, hello);
    });
    station.offers = Promise.allSettled([offering]).then(() => {});
    return offering;
  }

  /** The costly part. A client that leaves still counts until its work is done, or leaving would dodge the limit. */
  async #prove(
    peer: Peer,
    runner: PoolRunner,
    handshake: ServerHandshake,
    version: Version,
    key: Uint8Array,
  ): Promise<Accepted> {
    const { timings } = this.#counters;
    const { batcher } = this.#station(runner);
    const ask = (message: Uint8Array): Promise<Uint8Array> => peer.ask(message, handshake.maxNextBytes);
    if (this.busy) throw this.busy;
    this.#active++;
    try {
      const challenge = await timed(timings.challenge, () => batcher.challenge(handshake, key));
      // Only here may a client make the server hold a window, so the limit on logins bounds that memory.
      if (version > 1) peer.expectRecords();
      const answer = await ask(challenge);
      const last = version > 1 ? answer : await timed(timings.open, () => handshake.open(answer)).then(ask);
      const { accept, secrets } = await timed(timings.accept, () => handshake.accept(last));
      const { policy, issuerKeys: issuers } = handshake;
      return { accept, keys: await importKeys(secrets), policy, issuers, pseudonym: secrets.pseudonym };
    } finally {
      this.#active--;
    }
  }

  #station(runner: PoolRunner): Station {
    const station = this.#stations.get(runner) ?? {
      batcher: new Batcher(() => this.#counters.batches++),
      garblings: new GarblingPool(runner, this.#limits.garblings),
      offers: Promise.resolve(),
    };
    this.#stations.set(runner, station);
    return station;
  }

  #fillWhenIdle(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => {
      for (const runner of this.#workers.runners) {
        this.#station(runner).garblings.fill(
          () => this.#active === 0,
          () => this.#counters.garbledAhead++,
        );
      }
    }, IDLE_MS).unref();
  }
}
