/** Writing an issuer's revocation list. */

import type { Command } from "commander";
import { verifyList } from "../../credentials/revocation-list.js";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import { type IssuerPublicKey, RevocationList } from "../../index.js";
import { describe } from "../describe.js";
import { about } from "../failure.js";
import { statOf } from "../io/in-use.js";
import { MAX_BYTES, nameOf, openFile, readSource, readText } from "../io/read.js";
import { loadStored } from "../io/stored.js";
import { type OutputOptions, openSink, summarise } from "../io/write.js";
import { required, wholeNumber, writes } from "../options.js";

type Options = OutputOptions & { key: string; ids?: string; keep?: string; afresh?: boolean; validFor?: number };

function parseId(text: string, place: string): number {
  if (/^\d{1,8}$/.test(text) && Number(text) < 2 ** 24) return Number(text);
  throw invalidArgument(`${place} is not a revocation id, which is digits alone, from 0 to ${2 ** 24 - 1}`);
}

/** One id to a line, since with commas between them, 1,234 could be one id or two. */
async function readIds(path: string): Promise<number[]> {
  const lines = (await readText(path, MAX_BYTES.json)).split(/\r\n?|\n/).map((line) => line.trim());
  return lines.flatMap((line, index) => (line ? [parseId(line, `${nameOf(path)}: line ${index + 1}`)] : []));
}

/** The ids of an earlier list. It is not read as a key is, since the new list may replace it. */
async function idsToKeep(path: string, key: IssuerPublicKey): Promise<readonly number[]> {
  const stored = await readSource(await openFile(path), MAX_BYTES.json);
  return about(nameOf(path), async () => {
    const list = await RevocationList.from(stored);
    if (list.keyId !== key.id) throw new AbkeError("WRONG_AUTHORITY", "This list belongs to another issuer key");
    await verifyList(list, key);
    return list.ids;
  });
}

async function revoke(given: string[], options: Options): Promise<void> {
  const { output, force, keep, afresh, validFor } = options;
  if (afresh && keep !== undefined) throw invalidArgument("Give either --keep or --afresh");
  if (force && keep === undefined && !afresh && statOf(output)?.isFile()) {
    throw invalidArgument(`Replacing ${output} would let its ids back in. Add --keep ${output}, or else --afresh`);
  }
  const issuer = await loadStored(options.key, "Issuer");
  const ids = [
    given.map((id, index) => parseId(id, `Id ${index + 1}`)),
    options.ids === undefined ? [] : await readIds(options.ids),
    keep === undefined ? [] : await idsToKeep(keep, issuer.publicKey),
  ].flat();
  const sink = openSink(options, "public text");
  const list = await issuer.revocationList(ids, { validFor: validFor && 1000 * validFor });
  await sink.write(new TextEncoder().encode(list.toText()));
  await sink.finish();
  const lapse = new Date(list.lapsesAt).toISOString();
  await summarise(
    options,
    { output, ...describe(list) },
    `Wrote ${output}: ${list.ids.length} revoked, until ${lapse}.`,
  );
}

export function addRevoke(issuer: Command): void {
  const command = issuer
    .command("revoke")
    .description("sign the list of a key's revoked credentials")
    .argument("[ids...]", "revocation ids; with none, the list says that nobody is revoked")
    .addOption(required("-k, --key <file>", "the issuer's secret key"))
    .option("--ids <file>", "more ids, one to a line")
    .option("--keep <list>", "also revoke the ids of this earlier list")
    .option("--afresh", "with --force, drop the ids of the list that is replaced")
    .option("--valid-for <seconds>", "how long the list counts (default: 86400, a day)", wholeNumber)
    .action(revoke);
  writes(
    command,
    required("-o, --output <file>", 'where to write the list, or "-" for standard output'),
    "abke issuer revoke -k gov.key -o gov.revoked",
    "abke issuer revoke -k gov.key --keep gov.revoked -f -o gov.revoked 4711",
  );
}
