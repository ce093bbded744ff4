/** A yes that the visitor meant. */

import { unlessAborted } from "../../engine/abort.js";
import { actions, button } from "./dom.js";

/** Longer than a double click, which a page could start in its own window and end on this one's button. */
const ATTENTION_MS = 700;

/** Keeps `yes` disabled until the window has been visible and focused for a moment, and again whenever it is not. */
function requireAttention(yes: HTMLButtonElement, until: AbortSignal): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  function restart(): void {
    clearTimeout(timer);
    yes.disabled = true;
    if (document.hasFocus() && !document.hidden) timer = setTimeout(() => (yes.disabled = false), ATTENTION_MS);
  }
  for (const name of ["focus", "blur"]) addEventListener(name, restart, { signal: until });
  document.addEventListener("visibilitychange", restart, { signal: until });
  restart();
}

/** Has `render` show Decline and a button for yes, and resolves to whether yes was pressed. */
export function consent(label: string, stop: AbortSignal, render: (buttons: HTMLElement) => void): Promise<boolean> {
  stop.throwIfAborted();
  const answered = new AbortController();
  const answer = new Promise<boolean>((resolve) => {
    const yes = button(label, () => resolve(true), "primary");
    requireAttention(yes, answered.signal);
    render(
      actions(
        button("Decline", () => resolve(false)),
        yes,
      ),
    );
  });
  return unlessAborted(answer, stop).finally(() => answered.abort());
}
