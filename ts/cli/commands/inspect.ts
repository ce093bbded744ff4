import type { Command } from "commander";
import { readHeader } from "../../abe/file.js";
import { inspectHeader } from "../../abe/header.js";
import { inputOver } from "../../abe/stream/input.js";
import { unpackStored } from "../../engine/stored.js";
import { describe } from "../describe.js";
import { about } from "../failure.js";
import { show, table, toJson } from "../io/display.js";
import { nameOf } from "../io/read.js";
import { isStoredKind, parseStored, readStored } from "../io/stored.js";
import { finish } from "../options.js";

async function describeFile(bytes: Uint8Array): Promise<object> {
  const { kind, scheme, curve } = unpackStored(bytes);
  if (isStoredKind(kind)) return describe(await parseStored(bytes, kind));
  if (kind !== "Ciphertext" && kind !== "ShortCiphertext") return { kind, scheme, curve };
  const header = await readHeader(inputOver(bytes), [kind]);
  const info = kind === "Ciphertext" ? await inspectHeader(header) : { scheme, curve };
  return { kind, ...info, headerBytes: header.length };
}

/** A schema or a set of values gets a line for each field. */
function rowsOf([label, value]: [string, unknown]): [string, string][] {
  if (value === undefined) return [];
  if (typeof value !== "object" || value === null) return [[label, String(value)]];
  return Object.entries(value).map(([name, field], index) => [index ? "" : label, `${name}: ${toJson(field)}`]);
}

async function inspect(path: string, options: { json?: boolean }): Promise<void> {
  const bytes = await readStored(path);
  const facts = await about(nameOf(path), () => describeFile(bytes));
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
