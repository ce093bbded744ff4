/** Runs a conversion on a file, on standard input or on a folder. */

import type { Command } from "commander";
import { invalidArgument } from "../engine/errors.js";
import { type Conversion, Peekable } from "./conversion.js";
import { convertFolder } from "./folders/run.js";
import { show } from "./io/display.js";
import { refuseExisting } from "./io/drafts.js";
import { refuseIfKey, statOf } from "./io/in-use.js";
import { pump, rehearse } from "./io/pump.js";
import { openFile, type Source } from "./io/read.js";
import { type OutputOptions, openSink } from "./io/write.js";

export interface ConvertOptions extends OutputOptions {
  aad?: string;
  aadName?: boolean;
  armor?: boolean;
  dryRun?: boolean;
}

export function takesFileOrFolder(command: Command, aad: string): Command {
  return command
    .argument("[file]", "the file or folder to read, or standard input", "-")
    .option("--aad <text>", aad)
    .option("--aad-name", "in a folder, add each encrypted file's path there to --aad")
    .option("--dry-run", "check and list what would be done, and write nothing");
}

export async function convert(input: string, conversion: Conversion, options: ConvertOptions): Promise<void> {
  if (input !== "-" && statOf(input)?.isDirectory()) return convertFolder(input, conversion, options);
  if (options.aadName) throw invalidArgument("--aad-name is for a folder. For one file, give its name with --aad");
  const { verb } = conversion;
  const { output } = options;

  async function start(source: Source) {
    const pieces = new Peekable(source.pieces);
    const work = await conversion.plan(options.aad, () => pieces.peek());
    return { pieces, transform: work.stream() };
  }
  if (!options.dryRun) {
    const sink = openSink(options, verb === "decrypt" ? "secret" : options.armor ? "public text" : "ciphertext");
    return pump(verb, input, start, sink, options);
  }

  if (output !== "-" && statOf(output)?.isFile()) {
    refuseIfKey(output);
    if (!options.force) refuseExisting(output);
  }
  const source = await openFile(input);
  await rehearse(await start(source));
  const line = `Would ${verb} ${source.name} to ${output === "-" ? "standard output" : output}`;
  await show(options, { dryRun: true, files: [{ input, output }] }, [line]);
}
