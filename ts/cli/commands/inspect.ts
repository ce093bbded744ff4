import type { Command } from "commander";
import { startsArmoured } from "../../abe/armour.js";
import { readHeader } from "../../abe/file.js";
import { inspectHeader, type RecipientInfo } from "../../abe/header.js";
import { inputOver } from "../../abe/stream/input.js";
import { readPreamble } from "../../engine/preamble.js";
import { unpackStored } from "../../engine/stored.js";
import { describe } from "../describe.js";
import { about } from "../failure.js";
import { show, table, toJson } from "../io/display.js";
import { isLocked, unlockFile } from "../io/passphrases.js";
import { nameOf } from "../io/read.js";
import { isStoredKind, parseStored, readAsStored } from "../io/stored.js";
import { finish } from "../options.js";

const ITEMS_SHOWN = 20;

async function describeCiphertext(bytes: Uint8Array): Promise<object> {
  const header = await readHeader(inputOver(bytes), ["Ciphertext", "ShortCiphertext"]);
  const { kind, scheme, curve } = readPreamble(header);
  const info = kind === "Ciphertext" ? await inspectHeader(header) : { scheme, curve };
  return { kind, ...info, headerBytes: header.length, armored: startsArmoured(bytes) || undefined };
}

async function describeFile(bytes: Uint8Array): Promise<object> {
  if (isLocked(bytes)) return { kind: "Locked" };
  if (startsArmoured(bytes)) return describeCiphertext(bytes);
  const { kind, scheme, curve } = unpackStored(bytes);
  if (isStoredKind(kind)) return describe(await parseStored(bytes, kind));
  return kind === "Ciphertext" || kind === "ShortCiphertext" ? describeCiphertext(bytes) : { kind, scheme, curve };
}

/** The first recipient has the rows above. Each other one gets a line. */
function otherRecipients(recipients: RecipientInfo[]): [string, string][] {
  return recipients.slice(1).map(({ authority, policy }) => ["also", `${authority}: ${policy}`]);
}

/** A schema or a set of values gets a line for each field. */
function rowsOf([label, value]: [string, unknown]): [string, string][] {
  if (value === undefined) return [];
  if (label === "recipients") return otherRecipients(value as RecipientInfo[]);
  if (typeof value !== "object" || value === null) return [[label, String(value)]];
  if (Array.isArray(value)) {
    const rest = value.length > ITEMS_SHOWN ? " … (--json shows all)" : "";
    return value.length ? [[label, value.slice(0, ITEMS_SHOWN).join(" ") + rest]] : [];
  }
  return Object.entries(value).map(([name, field], index) => [index ? "" : label, `${name}: ${toJson(field)}`]);
}

async function inspect(path: string, options: { json?: boolean; passphraseFile?: string[] }): Promise<void> {
  const file = await readAsStored(path);
  const locked = isLocked(file) || undefined;
  const bytes = locked && options.passphraseFile ? await unlockFile(file, path) : file;
  const facts = { ...(await about(nameOf(path), () => describeFile(bytes))), locked };
  await show(options, facts, table(Object.entries(facts).flatMap(rowsOf)));
}

export function addInspect(program: Command): void {
  const command = program
    .command("inspect")
    .description("say what any file of abke's is, without showing key material")
    .argument("[file]", "an encrypted file, a key or a credential, or standard input", "-")
    .action(inspect);
  finish(command, "abke inspect record.abe", "abke inspect --json nurse.key");
}
