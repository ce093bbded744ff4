/** Files on a disk: a part of a large one over HTTP, and a folder of small ones on the command line. */

import { execFile } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Authority, decrypt, encrypt, encryptStream, openFile, reencrypt } from "abke/abe";
import express from "express";
import { bytes, type Case, check, MIB, ms, number, range, type Settings, type Suite, times } from "../../case.js";
import { waited } from "../../clock.js";
import { sum } from "../../statistics.js";
import { root } from "../process.js";

const POLICY = "doctor or (nurse and on_duty)";
const PART_BYTES = 64 * 1024;
const SMALL_BYTES = 2048;

async function inScratchFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = fs.mkdtempSync(join(tmpdir(), "abke-bench-"));
  try {
    return await work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** Each mebibyte is filled with its own number, so that a read shows where it came from. */
async function writeLargeFile(path: string, authority: Authority, mebibytes: number): Promise<void> {
  let index = 0;
  const content = new ReadableStream<Uint8Array>({
    pull: (controller) =>
      index < mebibytes ? controller.enqueue(new Uint8Array(MIB).fill(index++ % 251)) : controller.close(),
  });
  await pipeline(content.pipeThrough(encryptStream(authority.publicKey, POLICY)), fs.createWriteStream(path));
}

function partOfLargeFile(name: string, mebibytes: number): Case {
  const setUp: Case["setUp"] = async ({ curve }) => {
    const authority = await Authority.create({ curve });
    const key = await authority.issue(["doctor"]);
    return () =>
      inScratchFolder(async (folder) => {
        await writeLargeFile(join(folder, "scan"), authority, mebibytes);
        const [sockets, server] = [[] as Socket[], createServer(express().use(express.static(folder)))];
        let requests = 0;
        server.on("connection", (socket) => sockets.push(socket)).on("request", () => requests++);
        await once(server.listen(0, "127.0.0.1"), "listening");
        try {
          const file = await openFile(key, `http://127.0.0.1:${(server.address() as AddressInfo).port}/scan`);
          // The part lies across two chunks, which is the most that it can touch.
          const part = await file.read(file.size / 2 + 1000, PART_BYTES);
          const isRight = part.length === PART_BYTES && part.every((byte) => byte === (mebibytes / 2) % 251);
          check(isRight && file.size === mebibytes * MIB, "the part is the middle of the file");
          return { fetched: bytes(sum(sockets.map(({ bytesWritten }) => bytesWritten))), requests: number(requests) };
        } finally {
          server.close().closeAllConnections();
        }
      });
  };
  return {
    name: `64 KiB from the middle of ${name}, over HTTP`,
    setUp,
    once: true,
    targets: { fetched: { atMost: 400_000 } },
  };
}

function folderOfSmallFiles(verb: "encrypt" | "reencrypt", count: number): Case {
  const setUp: Case["setUp"] = async ({ curve }) => {
    const authority = await Authority.create({ curve });
    const key = await authority.issue(["doctor"]);
    const seal = (content: Uint8Array): Promise<Uint8Array> => encrypt(authority.publicKey, POLICY, content);
    const convert = verb === "encrypt" ? seal : (file: Uint8Array) => reencrypt(key, file, POLICY);
    const content = crypto.getRandomValues(new Uint8Array(SMALL_BYTES));
    const flags = verb === "encrypt" ? ["-r", "public", "-o", "out"] : ["-k", "key", "-o", "in", "--force"];
    const command = [fileURLToPath(new URL("dist/cli/main.js", root)), verb, "-p", POLICY, ...flags, "in"];

    return () =>
      inScratchFolder(async (folder) => {
        const at = (...parts: string[]): string => join(folder, ...parts);
        fs.writeFileSync(at("public"), authority.publicKey.toText());
        fs.writeFileSync(at("key"), key.toText());
        for (const name of ["in", "loop"]) fs.mkdirSync(at(name));
        const names = range(count, String);
        for (const name of names) fs.writeFileSync(at("in", name), verb === "encrypt" ? content : await seal(content));

        const [loop] = await waited(async () => {
          for (const name of names) fs.writeFileSync(at("loop", name), await convert(fs.readFileSync(at("in", name))));
        });
        const [whole] = await waited(() => promisify(execFile)(process.execPath, command, { cwd: folder }));
        const results = fs.readdirSync(at(verb === "encrypt" ? "out" : "in"));
        const last = await decrypt(key, fs.readFileSync(at(verb === "encrypt" ? "out" : "in", results.at(-1) ?? "")));
        check(results.length === count && Buffer.compare(last, content) === 0, "the command wrote every file");
        return { command: ms(whole), "library's loop": ms(loop), "times the loop": times(whole / loop) };
      });
  };
  const name = `A folder of ${count.toLocaleString("en")} small files: abke ${verb}`;
  // Over a few files, the command's time is that of starting Node.
  return { name, setUp, once: true, targets: count < 2000 ? {} : { "times the loop": { atMost: 1.5 } } };
}

export function filesSuite({ quick }: Settings): Suite {
  const count = quick ? 50 : 2000;
  return {
    id: "files",
    title: "Parts and folders",
    about:
      "A part's bytes are all that the server sent, HTTP's own included. The loop reads, converts and writes files of 2 KiB " +
      "in a running process. The command also starts Node, keeps its journal and waits for the disk.",
    tables: [
      ["fetched", "requests"],
      ["command", "library's loop", "times the loop"],
    ],
    cases: [
      quick ? partOfLargeFile("16 MiB", 16) : partOfLargeFile("1 GiB", 1024),
      folderOfSmallFiles("encrypt", count),
      folderOfSmallFiles("reencrypt", count),
    ],
  };
}
