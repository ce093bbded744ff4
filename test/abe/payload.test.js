import { createCipheriv, createHash, hkdfSync } from "node:crypto";
import { describe, expect, test } from "vitest";
import { openPayload, payloadLength, sealPayload } from "../../dist/abe/payload.js";
import { runStream, runWhole } from "../../dist/abe/stream/job.js";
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
  streamOf,
} from "../support/streams.js";

const fileKey = () => Uint8Array.from({ length: 32 }, (_, index) => index);
const aad = new TextEncoder().encode("record 7");
const sealing = (input, write) => sealPayload(fileKey(), aad, input, write);
const opening = (input, write) => openPayload(fileKey(), aad, input, write);

/** docs/formats/payload.md, on other code than the package's. Each chunk is `[content, last]`. */
function bySpecification(nonce, chunks) {
  const info = join(Buffer.from("abke v1 payload"), createHash("sha256").update(aad).digest());
  const key = Buffer.from(hkdfSync("sha256", fileKey(), nonce, info, 32));
  const sealed = chunks.map(([content, last], index) => {
    const iv = Buffer.alloc(12);
    iv.writeUInt32BE(index, 7);
    iv[11] = Number(last);
    const cipher = createCipheriv("aes-256-gcm", key, iv);
    return join(cipher.update(content), cipher.final(), cipher.getAuthTag());
  });
  return join(nonce, ...sealed);
}

function chunksOf(content) {
  const count = Math.max(1, Math.ceil(content.length / CHUNK));
  return Array.from({ length: count }, (_, at) => [content.subarray(at * CHUNK, (at + 1) * CHUNK), at === count - 1]);
}

const SIZES = [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK - 1, 2 * CHUNK, 2 * CHUNK + 1, 257 * CHUNK + 5];

test.each(SIZES)("%i bytes are sealed as the specification says, and open", async (size) => {
  const content = noise(size);
  const sealed = await runWhole(sealing, content);
  expect(same(sealed, bySpecification(sealed.subarray(0, NONCE), chunksOf(content)))).toBe(true);
  expect(sealed.length).toBe(payloadLength(size));
  expect(same(await runWhole(opening, sealed), content)).toBe(true);
});

test("the specification's example opens", async () => {
  const sealed = join(
    new Uint8Array(NONCE).fill(0xff),
    Buffer.from("5a3242a20387d1b842aa6db3af2589efdd87420cfb", "hex"),
  );
  expect(Buffer.from(await runWhole(opening, sealed)).toString()).toBe("hello");
});

test.each([[[1, 0, 7001]], [[CHUNK]], [[SEALED_CHUNK]], [[NONCE, SEALED_CHUNK, SEALED_CHUNK]], [[CHUNK + 1, 3]]])(
  "the format does not depend on pieces of %j",
  async (sizes) => {
    for (const content of [noise(2 * CHUNK), noise(3 * CHUNK + 9)]) {
      const sealed = await collect(streamOf(content, sizes).pipeThrough(runStream(sealing)));
      expect(same(sealed, bySpecification(sealed.subarray(0, NONCE), chunksOf(content)))).toBe(true);
      expect(same(await collect(streamOf(sealed, sizes).pipeThrough(runStream(opening))), content)).toBe(true);
    }
  },
);

test("each payload has a new nonce, and the file key is wiped", async () => {
  const key = fileKey();
  const first = await runWhole((input, write) => sealPayload(key, aad, input, write), noise(1));
  expect(first.subarray(0, NONCE)).not.toEqual((await runWhole(sealing, noise(1))).subarray(0, NONCE));
  expect(key).toEqual(new Uint8Array(32));
});

describe("a damaged payload releases only the chunks before the damage", () => {
  const content = noise(3 * CHUNK);
  const nonce = noise(NONCE);
  const sealed = bySpecification(nonce, chunksOf(content));
  const chunk = (index) => sealed.subarray(NONCE + index * SEALED_CHUNK, NONCE + (index + 1) * SEALED_CHUNK);
  const full = content.subarray(0, CHUNK);

  test.each([
    ["no payload", new Uint8Array(), 0],
    ["cut in the nonce", sealed.subarray(0, 9), 0],
    ["cut after the nonce", nonce, 0],
    ["cut at a chunk's end", join(nonce, chunk(0), chunk(1)), 2],
    ["cut one byte after a chunk's end", sealed.subarray(0, NONCE + SEALED_CHUNK + 1), 1],
    ["cut by one byte", sealed.subarray(0, -1), 2],
    ["one byte longer", join(sealed, Uint8Array.of(0)), 2],
    ["the last chunk twice", join(sealed, chunk(2)), 2],
    ["reordered", join(nonce, chunk(1), chunk(0), chunk(2)), 0],
    ["a chunk dropped", join(nonce, chunk(0), chunk(2)), 1],
    ["a chunk repeated", join(nonce, chunk(0), chunk(0), chunk(2)), 1],
    ["a changed nonce", flipped(sealed, 0), 0],
    ["a changed middle chunk", flipped(sealed, NONCE + SEALED_CHUNK + 5), 1],
    ["a changed last tag", flipped(sealed, -1), 2],
    [
      "an empty last chunk",
      bySpecification(nonce, [
        [full, false],
        [new Uint8Array(), true],
      ]),
      1,
    ],
    ["a short inner chunk", bySpecification(nonce, [[full.subarray(0, 9), false]]), 0],
  ])("%s", async (_, damaged, chunks) => {
    expect(await codeOf(runWhole(opening, damaged))).toBe("INTEGRITY");
    for (const sizes of [[damaged.length], [NONCE, SEALED_CHUNK, SEALED_CHUNK, SEALED_CHUNK], [5000]]) {
      const { bytes, error } = await outcome(streamOf(damaged, sizes).pipeThrough(runStream(opening)));
      expect(error.code).toBe("INTEGRITY");
      expect(bytes.length).toBe(chunks * CHUNK);
      expect(same(bytes, content.subarray(0, bytes.length))).toBe(true);
    }
  });
});
