import { byId, fill } from "../ui/dom.js";
import { notify } from "../ui/notice.js";
import { get, NO_ANSWER, Trouble } from "./api.js";

const POLL_MS = 2000;

/** Keeps a page true to its server, whatever another tab or a restart has changed there. */
export class Watch<State> {
  /** The last answer, which stays while the server is silent. */
  state: State | undefined;
  answering = true;
  readonly #show: () => void;
  #shown: string | undefined;
  #asked = 0;
  #heard = 0;
  #silence = new AbortController();

  constructor(show: () => void) {
    this.#show = show;
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    this.#poll();
  }

  /** Fires when the server next fails to answer. */
  get silence(): AbortSignal {
    return this.#silence.signal;
  }

  async refresh(): Promise<void> {
    const turn = ++this.#asked;
    const state = await get<State>("state").catch(() => undefined);
    if (turn < this.#heard) return;
    this.#heard = turn;
    this.answering = state !== undefined;
    this.state = state ?? this.state;
    if (!state) {
      this.#silence.abort(new Trouble(NO_ANSWER));
      this.#silence = new AbortController();
    }

    const text = JSON.stringify(state ?? null);
    if (text === this.#shown) return;
    this.#shown = text;
    if (state) fill(byId("connection"));
    else notify(byId("connection"), "bad", `${NO_ANSWER} This page keeps trying.`);
    keepingFocus(this.#show);
  }

  async #poll(): Promise<void> {
    await this.refresh();
    // The page comes with its buttons disabled, since a click before this would be lost.
    for (const button of document.querySelectorAll("button")) button.disabled = false;
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      if (!document.hidden) await this.refresh();
    }
  }
}

/** A control that is drawn again gets the focus back by its id. */
function keepingFocus(draw: () => void): void {
  const focused = document.activeElement;
  draw();
  if (focused?.id && !focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
}
