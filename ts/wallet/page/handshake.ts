/**
 * A login that starts before its credentials are chosen, so that nothing sent before approval depends on them.
 *
 * The client's key shares come from one seed. So the same login can be started again with other credentials, and be
 * given the same offer. Every such run encrypts its answer under one key and nonce, so only one answer may ever leave.
 */

import { webCrypto } from "../../engine/bytes.js";
import { AbkeError, asAbkeError } from "../../engine/errors.js";
import type { Credential, LoginRequest } from "../../index.js";
import { PreparedLogin } from "../../login/client-handshake.js";
import type { Link } from "../../login/link.js";
import type { LoginCall } from "../messages.js";
import type { Asker } from "./asker.js";

type Outcome = Awaited<ReturnType<PreparedLogin["run"]>>;

export class Handshake {
  readonly #asker: Asker;
  readonly #call: LoginCall;
  readonly #secret = webCrypto().getRandomValues(new Uint8Array(32));
  #offer: Uint8Array | undefined;
  #decline: Uint8Array | undefined;
  #isAnswered = false;

  constructor(asker: Asker, call: LoginCall) {
    this.#asker = asker;
    this.#call = call;
  }

  /** Whether the server has had a key or a decline. */
  get isAnswered(): boolean {
    return this.#isAnswered;
  }

  /** Says hello with no credentials. Gives the question, or else why it must be declined unasked. */
  async question(): Promise<LoginRequest | AbkeError> {
    let question: LoginRequest | undefined;
    const link: Link = {
      send: async (message, options) => {
        if (options?.declines) this.#decline = message;
        else this.#asker.mailbox.post({ type: "send", message });
      },
      receive: async (maxBytes) => (this.#offer = await this.#asker.receive(maxBytes)),
    };
    const refusal = await this.#run([], link, (request) => {
      question = request;
      return false;
    }).catch((error: unknown) => error);
    if (!this.#decline) throw refusal;
    return question ?? (refusal as AbkeError);
  }

  /** Why these credentials would not serve, or `undefined` if they would. It sends nothing. */
  async obstacle(credentials: readonly Credential[]): Promise<AbkeError | undefined> {
    const fits = new AbkeError("ABORTED", "The trial has its answer");
    const stopAtKey = (): Promise<never> => Promise.reject(fits);
    const error = await this.#replay(credentials, { send: stopAtKey, receive: stopAtKey }).catch((thrown) => thrown);
    return error === fits ? undefined : asAbkeError(error, "INTERNAL", "The login failed");
  }

  /** Answers the offer with these credentials, and finishes the login. The key leaves only if `beforeKey` succeeds. */
  logIn(credentials: readonly Credential[], beforeKey: () => Promise<void>): Promise<Outcome> {
    return this.#replay(credentials, {
      send: async (message) => {
        this.#asker.stop.throwIfAborted();
        if (!this.#isAnswered) await beforeKey();
        this.#isAnswered = true;
        this.#asker.mailbox.post({ type: "send", message });
      },
      receive: (maxBytes) => this.#asker.receive(maxBytes),
    }).finally(() => this.#secret.fill(0));
  }

  /** The one refusal. */
  decline(): void {
    if (!this.#isAnswered) this.#asker.mailbox.post({ type: "declined", message: this.#decline });
    this.#isAnswered = true;
    this.#secret.fill(0);
  }

  /** Runs up to the offer from memory, and from the key on over `rest`. A decline goes nowhere. */
  #replay(credentials: readonly Credential[], rest: Link): Promise<Outcome> {
    let offer = this.#offer;
    const link: Link = {
      async send(message, options) {
        if (!offer && !options?.declines) await rest.send(message);
      },
      async receive(maxBytes) {
        const message = offer ?? (await rest.receive(maxBytes));
        offer = undefined;
        return message;
      },
    };
    return this.#run(credentials, link, () => true);
  }

  async #run(credentials: readonly Credential[], link: Link, approve: (request: LoginRequest) => boolean) {
    const { handshake: version, audience, serverKey, pseudonyms } = this.#call;
    const login = await PreparedLogin.prepare({ credentials, serverKey, secret: this.#secret });
    return login.run(link, { version, audience, page: this.#asker.origin, pseudonyms, approve });
  }
}
