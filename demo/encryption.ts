/** The encryption page. */

import { type EncryptionScheme, encrypt, inspect, Policy } from "abke/abe";
import { Clinic, FLAGS, type Holder, SCHEMA, SCHEMES, STAFF } from "./encryption/clinic.js";
import { type NamedBytes, onFile, readFile, SAMPLE } from "./encryption/files.js";
import { KeyView } from "./encryption/key-view.js";
import { openAlone, openBothWays } from "./encryption/open.js";
import { type Sealed, showSealed } from "./encryption/sealed-view.js";
import { byId, fill, h } from "./ui/dom.js";
import { formatBytes, formatMs, messageOf } from "./ui/format.js";
import { notify } from "./ui/notice.js";
import { PolicyEditor } from "./ui/policy-editor.js";

const status = byId("status");
const scheme = byId<HTMLSelectElement>("scheme");
const keys: KeyView[] = [];
let plain = SAMPLE;
let sealed: Sealed | undefined;
let queue = Promise.resolve();

const clinic = (): Promise<Clinic> => Clinic.for(scheme.value as EncryptionScheme);

const editor = new PolicyEditor({
  root: byId("editor"),
  examples: {
    "Heart record": "cardiologist or\n(2 of (nurse, on_duty, ward_3) and clearance >= 3)",
    "Any nurse": "nurse",
    "Off duty": "not on_duty and clearance between 2 and 4",
  },
  async check(text) {
    const policy = await Policy.parse(text, SCHEMA);
    const cost = await (await clinic()).authority.publicKey.cost(text);
    return { ...cost, explanations: await Promise.all(keys.map(({ holder }) => policy.explain(holder.values))) };
  },
  describe({ explanations, headerBytes }) {
    const able = explanations.filter(({ satisfied }) => satisfied).length;
    return `${able} of ${explanations.length} keys could open it. Its header takes ${formatBytes(headerBytes)}.`;
  },
  onEdit: () => act(() => setSealed(undefined)),
  onChecked(result) {
    for (const [index, key] of keys.entries()) key.showForecast(result?.explanations[index]);
  },
});

/** Runs `action` after those before it, so that quick clicks neither interleave nor spoil one another's times. */
function act(action: () => unknown): void {
  queue = queue.then(action).then(
    () => {},
    (error: unknown) => notify(status, "bad", messageOf(error)),
  );
}

/** Whatever is shown of an encrypted file belongs to the policy, scheme and content that are shown with it. */
function setSealed(file: Sealed | undefined): void {
  sealed = file;
  showSealed(file);
  fill(status);
  for (const key of keys) key.clearResult();
}

function setPlain(file: NamedBytes): void {
  plain = file;
  byId("file-name").textContent = `${file.name}, ${formatBytes(file.bytes.length)}`;
  byId("use-sample").hidden = file === SAMPLE;
  setSealed(undefined);
}

async function seal(): Promise<Sealed | undefined> {
  if (!(await editor.validate())) return undefined;
  const { publicKey } = (await clinic()).authority;
  const start = performance.now();
  const bytes = await encrypt(publicKey, editor.text, plain.bytes);
  const took = formatMs(performance.now() - start);
  setSealed({ name: `${plain.name}.abe`, bytes, header: await inspect(bytes) });
  notify(status, "good", h("b", {}, "Encrypted"), ` in ${took}, with the public key alone. Now try the keys.`);
  return sealed;
}

/** A file that is encrypted already is there to be opened. Any other is there to be encrypted. */
async function takeFile(file: NamedBytes): Promise<void> {
  const header = await inspect(file.bytes).catch(() => undefined);
  if (!header) return setPlain(file);
  editor.text = header.policy;
  scheme.value = header.scheme;
  setSealed({ ...file, header });
  notify(status, "plain", `${file.name} is encrypted already. Try the keys on it.`);
  await editor.check();
}

async function tryKey(view: KeyView): Promise<void> {
  const file = sealed ?? (await seal());
  if (!file) return;
  view.clearResult();
  const open = byId<HTMLInputElement>("proxy").checked ? openBothWays : openAlone;
  try {
    const key = await (await Clinic.for(file.header.scheme)).keyOf(view.holder);
    view.showOpened(file.name.replace(/\.abe$/, ""), await open(key, file.bytes));
  } catch (error) {
    view.showFailure(error);
  }
}

function addKey(holder: Holder): void {
  const view: KeyView = new KeyView(holder, () => act(() => tryKey(view)));
  keys.push(view);
  byId("keys").append(view.element);
}

fill(scheme, ...Object.entries(SCHEMES).map(([name, source]) => new Option(`${name}: ${source}`, name)));
scheme.onchange = () => {
  act(() => setSealed(undefined));
  editor.check();
};
onFile((file) => act(async () => takeFile(await readFile(file))));
byId("use-sample").onclick = () => {
  act(() => setPlain(SAMPLE));
  byId("file").focus();
};
byId("encrypt").onclick = () => act(seal);

const holderForm = byId<HTMLFormElement>("holder");
fill(
  byId("flags"),
  ...FLAGS.map((name) => h("label.check", {}, h("input", { type: "checkbox", name }), h("code", {}, name))),
);
holderForm.onsubmit = (event) => {
  event.preventDefault();
  const data = new FormData(holderForm);
  const flags = Object.fromEntries(FLAGS.map((flag) => [flag, data.has(flag)]));
  addKey({ name: String(data.get("name")), values: { ...flags, clearance: Number(data.get("clearance")) } });
  editor.check();
};

STAFF.forEach(addKey);
setPlain(SAMPLE);
editor.check();
