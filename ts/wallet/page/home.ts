/** The wallet's own screen: its credentials, its history and its backups. It answers no other window. */

import type { Credential } from "../../index.js";
import { named, quoted } from "../../policy/words.js";
import { backupForm, restoreForm } from "./backup-view.js";
import { expiryWords, momentWords, valuesView } from "./credential-view.js";
import { actions, aside, button, element, folded, list, origin, paragraph, show, warning } from "./dom.js";
import { clearHistory, readVisits, type Visit } from "./history.js";
import { type HeldCredential, loadCredential, needsBackup, readCredentials, readSecrets } from "./holdings.js";
import { change, checkStorage, onChange } from "./records.js";
import { failureWords, Status } from "./status.js";

/** A part of the screen that is drawn again from storage. */
class Section {
  readonly view: HTMLElement;
  readonly #heading: HTMLElement;
  readonly #status = new Status();
  readonly #body = element("div");
  readonly #draw: (section: Section) => Promise<HTMLElement[]>;
  #latest: Promise<HTMLElement[]> | undefined;

  constructor(title: string, draw: (section: Section) => Promise<HTMLElement[]>) {
    this.#heading = element("h2", { tabIndex: -1 }, title);
    this.#draw = draw;
    this.view = element("section", { ariaLabel: title }, this.#heading, this.#status.view, this.#body);
  }

  async refresh(): Promise<void> {
    const drawing = this.#draw(this).catch((error: unknown) => [warning("This cannot be shown.", failureWords(error))]);
    this.#latest = drawing;
    const parts = await drawing;
    if (this.#latest === drawing) this.#body.replaceChildren(...parts);
  }

  /** A button that asks before it removes something. */
  remover(label: string, words: { question: string; done: string }, remove: () => Promise<void>): HTMLElement {
    const first = button(label, () => {
      holder.replaceChildren(
        paragraph(words.question),
        actions(cancel, button(`Yes, ${label.toLowerCase()}`, confirm, "danger")),
      );
      cancel.focus();
    });
    const cancel = button("Cancel", () => {
      holder.replaceChildren(actions(first));
      first.focus();
    });
    const holder = element("div", {}, actions(first));
    const confirm = async (): Promise<void> => {
      try {
        await remove();
        await this.refresh();
        this.#status.say(words.done);
      } catch (error) {
        this.#status.fail(`${failureWords(error)} Nothing was removed.`);
      }
      this.#heading.focus();
    };
    return holder;
  }
}

/** The list is drawn again at every change, and loading a credential checks each of its points. */
const loaded = new Map<string, Credential>();

async function credentialCard(section: Section, id: string, held: HeldCredential): Promise<HTMLElement> {
  const values = await (async () => {
    const credential = loaded.get(id) ?? (await loadCredential(held));
    loaded.set(id, credential);
    return valuesView(credential.values);
  })().catch((error: unknown) => warning("Its values cannot be shown.", failureWords(error)));
  const kept =
    held.holder === undefined ? "" : " The secret behind your accounts stays, so a renewal brings them back.";
  const words = { question: `Delete this credential for good?${kept}`, done: "The credential was deleted." };
  return element(
    "article",
    { className: "card" },
    element("h3", {}, `Issued under the name ${named(held.issuer)}`),
    values,
    aside(`${expiryWords(held.expires)}. Added by `, origin(held.origin), ` on ${momentWords(held.addedAt)}.`),
    section.remover("Delete", words, () => change([], [`credential/${id}`])),
  );
}

async function drawCredentials(section: Section): Promise<HTMLElement[]> {
  const [credentials, secrets, isUnsaved] = await Promise.all([readCredentials(), readSecrets(), needsBackup()]);
  const parts: HTMLElement[] = [];
  if (isUnsaved) {
    parts.push(
      warning("Make a backup.", "If this browser clears its storage, you lose your accounts. The form is below."),
    );
  }
  const damaged = [...credentials.damaged, ...secrets.damaged];
  if (damaged.length) {
    const words = { question: "Delete what is damaged for good?", done: "What was damaged has been deleted." };
    parts.push(
      warning("Some of your wallet is damaged.", "The rest still works. Restoring a backup mends what it holds."),
      section.remover("Delete what is damaged", words, () => change([], damaged)),
    );
  }
  for (const [id, held] of [...credentials.found].sort(([, a], [, b]) => b.addedAt - a.addedAt)) {
    parts.push(await credentialCard(section, id, held));
  }
  if (!credentials.found.size) parts.push(paragraph("You have no credentials. An issuer's site can offer you one."));
  return parts;
}

function visitView({ at, summary, policy, topic, told }: Visit): HTMLElement {
  const pseudonym = topic === undefined ? "" : ` It got your pseudonym${topic && ` for the topic ${quoted(topic)}`}.`;
  const what = told ? `It was told ${summary}.${pseudonym}` : `It asked to be shown ${summary}, and was refused.`;
  return element(
    "div",
    {},
    aside(momentWords(at)),
    paragraph(what),
    folded("The exact policy", element("pre", {}, policy)),
  );
}

async function drawHistory(section: Section): Promise<HTMLElement[]> {
  const visits = await readVisits();
  if (!visits.length) return [paragraph("There is nothing in your history.")];
  const cards = [...new Set(visits.map((visit) => visit.origin))].map((site) => {
    const own = visits.filter((visit) => visit.origin === site);
    return element(
      "article",
      { className: "card" },
      element("h3", {}, origin(site)),
      list(own.map(visitView), "visits"),
    );
  });
  const words = {
    question: "Clear the history? Sites keep what they were told, and your wallet forgets which ones keep asking.",
    done: "The history was cleared.",
  };
  return [...cards, section.remover("Clear history", words, clearHistory)];
}

export async function showHome(): Promise<void> {
  try {
    await checkStorage();
  } catch (error) {
    return show("Your wallet cannot start", paragraph(failureWords(error)));
  }
  const [credentials, history] = [new Section("Credentials", drawCredentials), new Section("History", drawHistory)];
  const refresh = async (): Promise<void> => void (await Promise.all([credentials.refresh(), history.refresh()]));
  show(
    "Your wallet",
    aside("Your credentials stay in this browser. No site can read them, and a site learns only what you approve."),
    credentials.view,
    element("section", { ariaLabel: "Backup" }, element("h2", {}, "Backup"), backupForm(refresh), restoreForm(refresh)),
    history.view,
  );
  onChange(refresh);
  addEventListener("pageshow", ({ persisted }) => persisted && refresh());
  await refresh();
}
