import { Authority, decrypt, encrypt, reencrypt, reencryptStream, rewrap } from "abke/abe";
import { expect, test, vi } from "vitest";
import {
  CHUNK,
  codeOf,
  collect,
  flipped,
  join,
  noise,
  outcome,
  SEALED_CHUNK,
  same,
  split,
  streamOf,
} from "../support/streams.js";

const authority = await Authority.create();
const [nurse, doctor] = [await authority.issue(["nurse"]), await authority.issue(["doctor"])];
const aad = "records/7";
const content = noise(3 * CHUNK);
const sealed = await encrypt(authority.publicKey, "nurse", content, { aad });
const through = (file, options = { aad }) =>
  streamOf(file, [5000]).pipeThrough(reencryptStream(nurse, "doctor", options));

test.for([0, 1, CHUNK, CHUNK + 1, 11 * CHUNK])("%i bytes come through whole, under the same aad", async (length) => {
  const file = await encrypt(authority.publicKey, "nurse", noise(length), { aad });
  for (const changed of [await reencrypt(nurse, file, "doctor", { aad }), await collect(through(file))]) {
    expect(same(await decrypt(doctor, changed, { aad }), noise(length))).toBe(true);
    expect(await codeOf(decrypt(doctor, changed))).toBe("INTEGRITY");
    expect(await codeOf(decrypt(nurse, changed, { aad }))).toBe("NOT_SATISFIED");
  }
});

test("a leaver who kept the old header opens a rewrapped file, but not a reencrypted one", async () => {
  const withOldHeader = (file) => codeOf(decrypt(nurse, join(split(sealed)[0], split(file)[1]), { aad }));
  expect(await withOldHeader(await rewrap(authority, sealed, "doctor"))).toBe("no error");
  expect(await withOldHeader(await reencrypt(authority, sealed, "doctor", { aad }))).toBe("INTEGRITY");
});

test("another record in this one's place gives no output at all", async () => {
  const swapped = await encrypt(authority.publicKey, "nurse", content, { aad: "records/9" });
  expect(await outcome(through(swapped))).toMatchObject({ bytes: new Uint8Array(), error: { code: "INTEGRITY" } });
});

test.for([
  ["cut at a chunk's end", sealed.subarray(0, -SEALED_CHUNK)],
  ["cut inside a chunk", sealed.subarray(0, -5)],
  ["changed in its last chunk", flipped(sealed, -100)],
  ["lengthened", join(sealed, Uint8Array.of(0))],
])("a file that was %s never becomes a whole one", async ([, damaged]) => {
  expect(await codeOf(reencrypt(nurse, damaged, "doctor", { aad }))).toBe("INTEGRITY");
  const { bytes, error } = await outcome(through(damaged));
  expect(error.code).toBe("INTEGRITY");
  expect(await codeOf(decrypt(doctor, bytes, { aad }))).toBe("INTEGRITY");
});

test("a refusal comes before any output", async () => {
  expect(await codeOf(reencrypt(doctor, sealed, "doctor", { aad }))).toBe("NOT_SATISFIED");
  expect(await codeOf(reencrypt(nurse, sealed, "doctor or", { aad }))).toBe("POLICY_SYNTAX");
  expect(await codeOf(reencrypt(nurse, sealed, "doctor", { add: aad }))).toBe("INVALID_ARGUMENT");
  expect(await codeOf(reencrypt(nurse, sealed, "doctor", { aad, signal: AbortSignal.abort() }))).toBe("ABORTED");
  expect(() => reencryptStream(nurse, "doctor", { also: {} })).toThrow(/also must be a list/);
});

test("a signal or a cancelled output stops it, and cancels the source", async () => {
  const long = await encrypt(authority.publicKey, "nurse", noise(40 * CHUNK));
  for (const how of ["signal", "cancel"]) {
    const [stop, cancelled] = [new AbortController(), vi.fn()];
    const changing = reencryptStream(nurse, "doctor", { signal: stop.signal });
    const reader = streamOf(long, [CHUNK], cancelled).pipeThrough(changing).getReader();
    await reader.read();
    if (how === "cancel") await reader.cancel();
    else {
      stop.abort();
      expect(await codeOf(reader.read())).toBe("ABORTED");
    }
    await expect.poll(() => cancelled.mock.calls.length).toBe(1);
  }
});
