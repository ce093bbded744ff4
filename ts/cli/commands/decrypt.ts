import { type Command, Option } from "commander";
import { Authority, decrypt, decryptStream, fetchFileStream, openFile } from "../../abe/index.js";
import { invalidArgument } from "../../engine/errors.js";
import type { Conversion } from "../conversion.js";
import { type ConvertOptions, convert, takesFileOrFolder } from "../convert.js";
import { isSameFile, statOf } from "../io/in-use.js";
import { type Progress, withProgress } from "../io/progress.js";
import { conclude, drain } from "../io/pump.js";
import { openForRanges } from "../io/read.js";
import { openSink, type Sink } from "../io/write.js";
import { readAuthorization, streamOutput, writes } from "../options.js";
import { loadReader, type Reader, type ReaderOptions, takesKeys, takesProxy } from "../reader.js";

interface Options extends ConvertOptions, ReaderOptions {
  fetch?: string;
  range?: string;
  sourceTokenFile?: string;
}

/** From a range as HTTP writes it to the offset and length in content of some size. */
function parseRange(text: string): (size: number) => [offset: number, length: number] {
  const [, first, last] = /^(\d{1,15})?-(\d{1,15})?$/.exec(text.trim()) ?? [];
  if ((first ?? last) === undefined || Number(first) > Number(last)) {
    throw invalidArgument(
      "--range takes a first and a last byte, as in 0-1023, or 1024- for the rest, or -100 for the end",
    );
  }
  return (size) => {
    const offset = first === undefined ? Math.max(0, size - Number(last)) : Number(first);
    if (offset && offset >= size && first !== undefined) {
      throw invalidArgument(`--range starts past the end of the content, which has ${size} bytes`);
    }
    return [offset, (first === undefined || last === undefined ? size : Math.min(size, Number(last) + 1)) - offset];
  };
}

async function save(label: string, stream: ReadableStream<Uint8Array>, sink: Sink, options: Options, total?: number) {
  const progress: Progress = { bytes: 0, total };
  await withProgress(label, () => drain(stream, sink, progress), progress);
  await conclude(sink, options, progress);
}

async function fetchByName(name: string, input: string, { keys, through }: Reader, options: Options): Promise<void> {
  const { proxy } = through;
  const held = keys.flatMap((key) => (key instanceof Authority ? [] : [key]));
  if (proxy === undefined || input !== "-" || held.length < keys.length) {
    throw invalidArgument("--fetch needs --proxy and a holder's key, and takes the place of the input file");
  }
  const sink = openSink(options, "secret");
  await save("Fetching", fetchFileStream(held, name, { ...through, proxy, aad: options.aad }), sink, options);
}

async function readRange(input: string, isUrl: boolean, { keys, through }: Reader, options: Options): Promise<void> {
  if (options.dryRun || options.aadName)
    throw invalidArgument("--dry-run and --aad-name do not apply to a range or a URL");
  const rangeIn = parseRange(options.range ?? "0-");
  const authorization = await readAuthorization(options.sourceTokenFile);
  const sourceHeaders = authorization === undefined ? undefined : { authorization };
  const source = isUrl ? input : await openForRanges(input);
  if (!isUrl && isSameFile(statOf(input), statOf(options.output))) {
    throw invalidArgument("A part of a file may not replace the whole. Choose another name for the output");
  }
  const sink = openSink(options, "secret");
  const remote = isUrl ? { sourceHeaders, timeout: options.timeout } : {};
  const file = await openFile(keys, source, { ...through, ...remote, aad: options.aad });
  const [offset, length] = rangeIn(file.size);
  await save("Decrypting", file.stream(offset, length), sink, options, length);
}

async function open(input: string, options: Options): Promise<void> {
  const isUrl = /^https?:\/\//i.test(input);
  if (!isUrl && options.sourceTokenFile !== undefined) throw invalidArgument("--source-token-file needs a URL to read");
  const reader = await loadReader(options, { timesMore: isUrl });
  if (options.fetch !== undefined) return fetchByName(options.fetch, input, reader, options);
  if (isUrl || options.range !== undefined) return readRange(input, isUrl, reader, options);

  const { keys, through } = reader;
  const plan: Conversion["plan"] = async (aad) => ({
    whole: (bytes) => decrypt(keys, bytes, { ...through, aad }),
    stream: () => decryptStream(keys, { ...through, aad }),
  });
  await convert(input, { verb: "decrypt", terms: null, hasOnePolicy: false, plan }, options);
}

export function addDecrypt(program: Command): void {
  const command = program
    .command("decrypt")
    .description("open an encrypted file, a part of one, or a folder")
    .action(open);
  const fetch = new Option("--fetch <name>", "get the file of this name from the proxy");
  takesFileOrFolder(takesKeys(command), "the context that it was encrypted with")
    .option("--range <first-last>", "only these bytes of the content, counted from 0; the file may be a URL")
    .option("--source-token-file <file>", "holds the bearer token for that URL");
  writes(
    takesProxy(command).addOption(fetch.conflicts(["range", "fallback", "dryRun", "aadName"])),
    streamOutput(),
    "abke decrypt -k nurse.key -o record.pdf record.abe",
    "abke decrypt -k nurse.key --range 0-65535 -o start.bin https://files.example/scan.abe",
    "abke decrypt -k nurse.key --proxy http://127.0.0.1:8081 -o record.pdf record.abe",
    "abke decrypt -k jo.retrieval --proxy http://127.0.0.1:8081 --token-file jo.token record.abe",
  );
}
