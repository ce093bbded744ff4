/** The forms that make and restore a backup. */

import { type Counts, MAX_BACKUP_BYTES, makeBackup, restoreBackup } from "./backup.js";
import { actions, aside, element } from "./dom.js";
import { askForPersistence } from "./holdings.js";
import { failureWords, Status } from "./status.js";

const MIN_PASSPHRASE = 8;
const DOWNLOAD_MS = 60_000;

const NOT_A_BACKUP = "This file is not a wallet's backup, or it is damaged.";

function field(label: string, input: HTMLInputElement): HTMLElement {
  return element("label", { className: "field" }, label, input);
}

function passphraseInput(autocomplete: AutoFill): HTMLInputElement {
  return element("input", { type: "password", autocomplete });
}

function countWords({ credentials, secrets }: Counts): string {
  const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;
  return `${count(credentials, "credential")} and ${count(secrets, "account secret")}`;
}

/** A form that does one job at a time. Its button is never disabled, since that would drop the keyboard's focus. */
function form(name: string, parts: HTMLElement[], work: (status: Status) => Promise<void>): HTMLFormElement {
  const status = new Status();
  const submit = element("button", {}, name);
  const made = element("form", { className: "card", ariaLabel: name }, ...parts, actions(submit), status.view);
  made.onsubmit = (event) => {
    event.preventDefault();
    if (submit.ariaDisabled) return;
    submit.ariaDisabled = "true";
    work(status).finally(() => (submit.ariaDisabled = null));
  };
  return made;
}

function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

export function backupForm(changed: () => Promise<void>): HTMLElement {
  const [passphrase, again] = [passphraseInput("new-password"), passphraseInput("new-password")];
  const advice = aside(
    "Whoever has the file and its passphrase can log in as you. Nobody can recover a lost passphrase.",
  );
  const parts = [advice, field("New passphrase", passphrase), field("The same again", again)];
  const made = form("Make a backup", parts, async (status) => {
    if ([...passphrase.value].length < MIN_PASSPHRASE) {
      return status.fail(`Use at least ${MIN_PASSPHRASE} characters. Several unrelated words are best.`);
    }
    if (passphrase.value !== again.value) return status.fail("The two passphrases differ.");
    status.say("Locking the backup. This takes a few seconds…");
    const name = `wallet-backup-${new Date().toISOString().slice(0, 10)}.age`;
    try {
      const counts = await makeBackup(passphrase.value, (text) => download(name, text));
      if (!counts.credentials && !counts.secrets) return status.fail("There is nothing to back up yet.");
      made.reset();
      await changed();
      status.say(`Look for ${name} in your downloads, and keep a copy elsewhere. It holds ${countWords(counts)}.`);
    } catch (error) {
      status.fail(`${failureWords(error)} No backup was made.`);
    }
  });
  return made;
}

export function restoreForm(changed: () => Promise<void>): HTMLElement {
  const [chooser, passphrase] = [element("input", { type: "file" }), passphraseInput("current-password")];
  const advice = aside("Restoring adds to what is here, and removes nothing.");
  const parts = [advice, field("Backup file", chooser), field("Its passphrase", passphrase)];
  const made = form("Restore", parts, async (status) => {
    const file = chooser.files?.[0];
    if (!file) return status.fail("Choose a backup file first.");
    if (file.size > MAX_BACKUP_BYTES) return status.fail("This file is too large to be a wallet's backup.");
    if (!passphrase.value) return status.fail("Type the backup's passphrase.");
    status.say("Opening the backup. This takes a few seconds…");
    try {
      const added = await restoreBackup(new Uint8Array(await file.arrayBuffer()), passphrase.value);
      askForPersistence();
      made.reset();
      await changed();
      status.say(
        added.credentials || added.secrets ? `Restored ${countWords(added)}.` : "Your wallet already has all of it.",
      );
    } catch (error) {
      const sentences = {
        INTEGRITY: "The passphrase is wrong, or the file is damaged.",
        MALFORMED: NOT_A_BACKUP,
        INVALID_ARGUMENT: NOT_A_BACKUP,
      };
      status.fail(`${failureWords(error, sentences)} Nothing was changed.`);
    }
  });
  return made;
}
