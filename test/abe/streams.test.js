import { getEventListeners } from "node:events";
import { Readable, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { Authority, decrypt, decryptStream, encrypt, encryptStream, rewrapStream } from "abke/abe";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import {
  CHUNK,
  codeOf,
  collect,
  flipped,
  join,
  NONCE,
  noise,
  outcome,
  SEALED_CHUNK,
  same,
  split,
  stalls,
  streamOf,
} from "../support/streams.js";

const content = noise(40 * CHUNK + 3);
let publicKey, key, sealed;

beforeAll(async () => {
  const authority = await Authority.create();
  publicKey = authority.publicKey;
  key = await authority.issue(["nurse"]);
  sealed = await encrypt(publicKey, "nurse", content);
});

describe.each([
  ["encryptStream", (options) => encryptStream(publicKey, "nurse", options), () => content, (out) => decrypt(key, out)],
  ["decryptStream", (options) => decryptStream(key, options), () => sealed, (out) => out],
  ["rewrapStream", (options) => rewrapStream(key, "nurse", options), () => sealed, (out) => decrypt(key, out)],
])("%s", (_, start, input, contentOf) => {
  /** A stream whose one large write waits for a reader that has taken one piece. */
  async function stalled(options) {
    const { readable, writable } = start(options);
    const [reader, writer] = [readable.getReader(), writable.getWriter()];
    const writing = writer.write(input());
    writing.catch(() => {});
    return { reader, writer, writing, first: (await reader.read()).value };
  }

  test("a buffer may be used again once its write has resolved", async () => {
    const { readable, writable } = start();
    const collected = collect(readable);
    const writer = writable.getWriter();
    const buffer = Buffer.alloc(CHUNK + 50);
    for (let offset = 0; offset < input().length; offset += buffer.length) {
      const piece = input().subarray(offset, offset + buffer.length);
      buffer.set(piece);
      await writer.write(buffer.subarray(0, piece.length));
      buffer.fill(0);
    }
    await writer.close();
    expect(same(await contentOf(await collected), content)).toBe(true);
  });

  test("a stalled reader holds up one large write, which goes on when it reads", async () => {
    const { reader, writer, writing, first } = await stalled();
    expect(await stalls(writing)).toBe(true);
    writer.close();
    const pieces = [first];
    for (let next = await reader.read(); !next.done; next = await reader.read()) pieces.push(next.value);
    expect(same(await contentOf(join(...pieces)), content)).toBe(true);
  });

  test("cancelling the output fails a waiting write, and cancels a piped source", async () => {
    const { reader, writing } = await stalled();
    await reader.cancel();
    expect(await codeOf(writing)).toBe("ABORTED");

    const cancel = vi.fn();
    await streamOf(input(), [CHUNK], cancel).pipeThrough(start()).cancel("enough");
    await vi.waitFor(() => expect(cancel).toHaveBeenCalledWith("enough"));
  });

  test("aborting the input ends a waiting write, and the reader gets the reason", async () => {
    const { reader, writer } = await stalled();
    const reason = new Error("the disk failed");
    await writer.abort(reason).catch(() => {});
    await expect(reader.read()).rejects.toBe(reason);
  });

  test("a signal fails both ends, before the start or in the middle", async () => {
    const controller = new AbortController();
    const { reader, writing } = await stalled({ signal: controller.signal });
    controller.abort();
    expect(await Promise.all([writing, reader.read()].map(codeOf))).toEqual(["ABORTED", "ABORTED"]);
    const late = streamOf(input()).pipeThrough(start({ signal: controller.signal }));
    expect(await codeOf(collect(late))).toBe("ABORTED");
  });

  test("a finished stream leaves no listener on its signal", async () => {
    const { signal } = new AbortController();
    await collect(streamOf(input()).pipeThrough(start({ signal })));
    expect(getEventListeners(signal, "abort")).toEqual([]);
  });

  test("a chunk that is not bytes fails both ends", async () => {
    const { readable, writable } = start();
    const ends = [writable.getWriter().write("text"), collect(readable)];
    expect(await Promise.all(ends.map(codeOf))).toEqual(["INVALID_ARGUMENT", "INVALID_ARGUMENT"]);
  });
});

test("a slow producer's finished chunks come out before it goes on", async () => {
  const { readable, writable } = encryptStream(publicKey, "nurse");
  const reader = readable.pipeThrough(decryptStream(key)).getReader();
  const writer = writable.getWriter();
  await writer.write(content.subarray(0, CHUNK + 1));
  expect(same((await reader.read()).value, content.subarray(0, CHUNK))).toBe(true);
  await writer.close();
  expect((await reader.read()).value).toEqual(content.subarray(CHUNK, CHUNK + 1));
});

test("a chunk is held back until its tag has arrived", async () => {
  const { readable, writable } = decryptStream(key);
  const writer = writable.getWriter();
  const end = split(sealed)[0].length + NONCE + SEALED_CHUNK;
  await writer.write(sealed.subarray(0, end - 1));
  const reading = readable.getReader().read();
  expect(await stalls(reading)).toBe(true);
  await writer.write(sealed.subarray(end - 1, end));
  expect((await reading).value.length).toBe(CHUNK);
});

test("the writer too hears of damage in the last chunk", async () => {
  const damaged = flipped(await encrypt(publicKey, "nurse", "hello"), -1);
  expect(await codeOf(streamOf(damaged).pipeTo(decryptStream(key).writable))).toBe("INTEGRITY");
});

test("a source that fails never gives a file that looks whole", async () => {
  let pulls = 0;
  const source = new ReadableStream({
    pull: (controller) => (pulls++ < 30 ? controller.enqueue(noise(CHUNK)) : controller.error(new Error("unplugged"))),
  });
  const { bytes, error } = await outcome(source.pipeThrough(encryptStream(publicKey, "nurse")));
  expect(error.message).toBe("unplugged");
  expect(await codeOf(decrypt(key, bytes))).toBe("INTEGRITY");
});

test("a bad policy fails both ends, and a stream that nobody touches fails in silence", async () => {
  encryptStream(publicKey, "nurse or");
  const { readable, writable } = encryptStream(publicKey, "nurse or");
  const ends = [writable.getWriter().write(noise(1)), collect(readable)];
  expect(await Promise.all(ends.map(codeOf))).toEqual(["POLICY_SYNTAX", "POLICY_SYNTAX"]);
  expect(() => encryptStream(publicKey, "nurse", { add: "misspelt" })).toThrow(/no option "add"/);
});

test("a signal stops a whole call", async () => {
  const controller = new AbortController();
  const calls = [
    encrypt(publicKey, "nurse", content, { signal: controller.signal }),
    decrypt(key, sealed, { signal: controller.signal }),
  ];
  controller.abort();
  expect(await Promise.all(calls.map(codeOf))).toEqual(["ABORTED", "ABORTED"]);
});

test("the streams fit Node's pipeline", async () => {
  const pieces = [];
  const sink = new Writable({ write: (piece, _, done) => done(void pieces.push(piece)) });
  await pipeline(Readable.from([content]), encryptStream(publicKey, "nurse"), decryptStream(key), sink);
  expect(same(join(...pieces), content)).toBe(true);
});

test("the TransformStream that Bun gets never passes plaintext through its hidden ends", async () => {
  vi.stubGlobal("Bun", {});
  onTestFinished(() => vi.unstubAllGlobals());
  const stream = encryptStream(publicKey, "nurse");
  const hidden = (end) => Reflect.get(TransformStream.prototype, end, stream);
  const output = streamOf(content).pipeThrough({ readable: hidden("readable"), writable: hidden("writable") });
  await expect(output.getReader().read()).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
});
