/** The encryption page. */

import { type EncryptionScheme, encrypt, inspect, reencrypt } from "abke/abe";
import { ANALYST, clauseFor, LAB_POLICY, Organisation, SCHEMES } from "./encryption/clinic.js";
import { type NamedBytes, onFile, readFile } from "./encryption/files.js";
import { couldOpen, type Forecast, forecast, type Lock, lockFor } from "./encryption/forecast.js";
import { KeyList } from "./encryption/key-list.js";
import type { KeyView } from "./encryption/key-view.js";
import { forgetAll, recallFile, recallForm, rememberFile, rememberForm } from "./encryption/memory.js";
import { openAlone, openBothWays } from "./encryption/open.js";
import { type Sealed, showSealed } from "./encryption/sealed-view.js";
import { whatWentWrong } from "./encryption/wording.js";
import { byId, fill, h } from "./ui/dom.js";
import { formatBytes, formatMs } from "./ui/format.js";
import { notify } from "./ui/notice.js";
import { PolicyEditor } from "./ui/policy-editor.js";

const [status, fileStatus] = [byId("status"), byId("file-status")];
const scheme = byId<HTMLSelectElement>("scheme");
const note = byId<HTMLTextAreaElement>("note");
const [partner, proxy] = [byId<HTMLInputElement>("partner"), byId<HTMLInputElement>("proxy")];

/** The file to lock. With none, it is the note. */
let plain: NamedBytes | undefined;
let sealed: Sealed | undefined;
/** For the policy as it is typed, and for the encrypted file, in the order of the keys. */
const forecasts: { typed?: Forecast[] | undefined; sealed?: Forecast[] | undefined } = {};
let queue = Promise.resolve();

const keys = new KeyList(
  (view) => {
    view.showWorking("Waiting for its turn…");
    act(fileStatus, undefined, () => tryKey(view));
  },
  () => {
    editor.check();
    act(fileStatus, undefined, forecastSealed);
  },
);
const holders = () => keys.views.map(({ holder }) => holder);

/** The clinic's public key as it is now, with the clause against its leavers, and the lab if the file is for it too. */
async function recipients() {
  const clinic = await Organisation.clinic(scheme.value as EncryptionScheme);
  const also = partner.checked ? [{ publicKey: await (await Organisation.lab()).publicKey(), policy: LAB_POLICY }] : [];
  return { publicKey: await clinic.publicKey(clauseFor(keys.staff)), also };
}

const editor = new PolicyEditor({
  root: byId("editor"),
  examples: {
    "Heart record": "cardiologist or\n(2 of (nurse, on_duty, ward_3) and clearance >= 3)",
    "Any nurse": "nurse",
    "Off duty": "not on_duty and clearance between 2 and 4",
  },
  async check(text) {
    const { publicKey, also } = await recipients().catch((error) => Promise.reject(new Error(whatWentWrong(error))));
    await publicKey.cost(text);
    const policy = publicKey.require ? `(${text}\n) and ${publicKey.require}` : text;
    const locks = [{ publicKey, policy }, ...also].map(
      ({ publicKey, policy }): Lock => ({ authority: publicKey.id, scheme: publicKey.scheme, policy }),
    );
    return { clause: publicKey.require, typed: await forecast(holders(), locks) };
  },
  describe({ typed, clause }) {
    const added = clause ? ` Because of leavers, the clinic adds “${clause}” to every new file.` : "";
    return `${typed.filter(couldOpen).length} of ${typed.length} keys could open a new file.${added}`;
  },
  onEdit: edited,
  onChecked(result) {
    forecasts.typed = result?.typed;
    showForecasts();
  },
});

/**
 * Runs `action` after those before it, so that quick clicks neither interleave nor spoil one another's times.
 * `region` shows the `label` meanwhile, and any failure afterwards.
 */
function act(region: HTMLElement, label: string | undefined, action: () => unknown): void {
  const working = h("p.working", {}, label);
  if (label) fill(region, working);
  queue = queue
    .then(() => label && fill(region, working))
    .then(action)
    .then(
      () => working.remove(),
      (error: unknown) => notify(region, "bad", whatWentWrong(error)),
    );
}

function showForecasts(): void {
  const shown = sealed ? forecasts.sealed : forecasts.typed;
  for (const [index, view] of keys.views.entries()) view.showForecast(shown?.[index]);
  const leavers = holders().filter(({ hasLeft }, index) => hasLeft && sealed && couldOpen(shown?.[index]));
  byId("stale").hidden = !leavers.length;
  byId("stale-names").textContent = leavers.map(({ name }) => name).join(" and ");
}

async function forecastSealed(): Promise<void> {
  forecasts.sealed = sealed && (await forecast(holders(), sealed.header.recipients));
  showForecasts();
}

/** Every result that is shown belongs to the encrypted file that is shown. */
async function setSealed(file: Sealed | undefined): Promise<void> {
  const damaged = new Error(`${file?.name} is damaged: its policy cannot be read. Get a new copy.`);
  forecasts.sealed = file && (await forecast(holders(), file.header.recipients).catch(() => Promise.reject(damaged)));
  sealed = file;
  showSealed(file);
  showForecasts();
  for (const region of [status, fileStatus]) fill(region);
  for (const view of keys.views) view.clearResult();
  await Promise.all([
    rememberFile("made", file?.isLoaded ? undefined : file),
    rememberFile("loaded", file?.isLoaded ? file : undefined),
  ]);
}

function remember(): void {
  const choices = { scheme: scheme.value as EncryptionScheme, partner: partner.checked, proxy: proxy.checked };
  rememberForm({ policy: editor.text, note: note.value, ...choices });
}

/** A file that the page made belongs to the policy and the content that are shown with it. */
function edited(): void {
  remember();
  act(status, undefined, () => sealed && !sealed.isLoaded && setSealed(undefined));
}

function showPlain(file: NamedBytes | undefined): void {
  plain = file;
  byId("file-name").textContent = file ? `${file.name}, ${formatBytes(file.bytes.length)}` : "";
  byId("note-field").hidden = Boolean(file);
  byId("use-note").hidden = !file;
}

async function setPlain(file: NamedBytes | undefined): Promise<void> {
  showPlain(file);
  await Promise.all([setSealed(undefined), rememberFile("plain", file)]);
}

async function seal(): Promise<void> {
  if (sealed?.isLoaded || !(await editor.validate())) return;
  if (!plain && !note.value.trim()) {
    note.focus();
    throw new Error("There is nothing to lock. Type a note, or choose a file.");
  }
  const { name, bytes: content } = plain ?? { name: "note.txt", bytes: new TextEncoder().encode(note.value) };
  const { publicKey, also } = await recipients();
  const start = performance.now();
  const bytes = await encrypt(publicKey, editor.text, content, { also });
  const took = formatMs(performance.now() - start);
  await setSealed({ name: `${name}.abe`, bytes, header: await inspect(bytes), isLoaded: false });
  notify(status, "good", h("b", {}, "Encrypted"), ` in ${took}, with public keys alone. Now try the keys.`);
}

/** The clinic encrypts the file again, under its own policy and the clause against today's leavers. */
async function sealAgain(): Promise<void> {
  const [file, [someone]] = [sealed, keys.staff];
  if (!file || !someone) return;
  const locks = file.header.recipients;
  const [clinic, lab] = [await lockFor(someone, locks), await lockFor(ANALYST, locks)];
  if (!clinic.lock) return;
  const to = await clinic.owner.publicKey(clauseFor(keys.staff));
  const also = lab.lock ? [{ publicKey: await lab.owner.publicKey(), policy: lab.lock.policy }] : [];
  const policy = file.isLoaded ? clinic.lock.policy : editor.text;
  const bytes = await reencrypt(clinic.owner.authority, file.bytes, policy, { to, also }).catch(() => {
    throw new Error(`${file.name} is damaged, so it cannot be encrypted again. Get a new copy.`);
  });
  await setSealed({ ...file, bytes, header: await inspect(bytes) });
  const limit = " Leavers cannot open this version. A copy of the old one still opens for them.";
  notify(fileStatus, "good", h("b", {}, "Encrypted again."), limit);
}

/** A file that is encrypted already is there to be opened. Any other is there to be encrypted, unless it came to be opened. */
async function takeFile(file: File, region: HTMLElement): Promise<void> {
  const { header, ...content } = await readFile(file, region === fileStatus).catch(async (error: unknown) => {
    // Otherwise the keys would seem to open the file that was just refused.
    await setSealed(undefined);
    throw error;
  });
  if (!header) return setPlain(content);
  await setSealed({ ...content, header, isLoaded: true });
  notify(region, "plain", `${file.name} is an encrypted file. Try the keys on it.`);
}

async function tryKey(view: KeyView): Promise<void> {
  const file = sealed;
  if (!file) return view.showNothingToOpen();
  try {
    view.showWorking("Opening…");
    const key = await (await lockFor(view.holder, file.header.recipients)).owner.keyOf(view.holder);
    const asking = (): void => view.showWorking("Waiting for the proxy…");
    const opened = await (proxy.checked ? openBothWays(key, file.bytes, asking) : openAlone(key, file.bytes));
    view.showOpened(file.name.replace(/\.abe$/, ""), opened);
  } catch (error) {
    view.showFailure(error);
  }
}

/** Brings back the files of before Back or a reload, and names any that the browser did not keep. */
async function recallFiles(): Promise<void> {
  const [content, made, loaded] = await Promise.all([recallFile("plain"), recallFile("made"), recallFile("loaded")]);
  if (typeof content === "object") showPlain(content);
  else await rememberFile("plain", undefined);
  const file = loaded ?? made;
  await setSealed(
    typeof file === "object" ? { ...file, header: await inspect(file.bytes), isLoaded: Boolean(loaded) } : undefined,
  );
  const lost = [content, file].filter((each) => typeof each === "string");
  if (lost.length) notify(status, "bad", `The browser did not keep ${lost.join(" or ")}. Choose the file again.`);
}

fill(scheme, ...Object.entries(SCHEMES).map(([name, source]) => new Option(`${name}: ${source}`, name)));
const form = recallForm();
editor.text = form.policy ?? editor.text;
note.value = form.note ?? note.value;
scheme.value = form.scheme ?? scheme.value;
[partner.checked, proxy.checked] = [form.partner ?? false, form.proxy ?? false];

note.oninput = edited;
proxy.onchange = remember;
for (const control of [scheme, partner]) {
  control.onchange = () => {
    edited();
    editor.check();
  };
}
onFile((file, toOpen) => {
  const region = toOpen ? fileStatus : status;
  act(region, `Reading ${file.name}…`, () => takeFile(file, region));
});
byId("use-note").onclick = () => act(status, undefined, () => setPlain(undefined).then(() => note.focus()));
byId("encrypt").onclick = () => act(status, "Encrypting…", seal);
byId("seal-again").onclick = () => act(fileStatus, "Encrypting again…", sealAgain);
byId("put-away").onclick = () => act(status, undefined, () => setSealed(undefined).then(() => byId("policy").focus()));
byId("start-again").onclick = () => act(status, undefined, () => forgetAll().then(() => location.reload()));

showSealed(undefined);
act(status, "Getting ready…", () => editor.check().then(recallFiles));
