import { Readable } from "node:stream";
import { runInNewContext } from "node:vm";
import {
  Authority,
  decrypt,
  decryptStream,
  encrypt,
  encryptStream,
  inspect,
  rewrap,
  rewrapStream,
  transform,
  transformStream,
} from "abke/abe";
import { beforeAll, describe, expect, test } from "vitest";
import { CHUNK, codeOf, collect, flipped, join, noise, outcome, same, split, streamOf } from "../support/streams.js";

const POLICY = "nurse or doctor";
const text = (bytes) => new TextDecoder().decode(bytes);
let authority, publicKey, nurse, porter;

beforeAll(async () => {
  authority = await Authority.create();
  publicKey = authority.publicKey;
  [nurse, porter] = await Promise.all([authority.issue(["nurse"]), authority.issue(["porter"])]);
});

test.each([0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK])(
  "%i bytes pass between whole and streamed forms",
  async (size) => {
    const content = noise(size);
    const whole = await encrypt(publicKey, POLICY, content);
    const streamed = await collect(streamOf(content, [1, 9000]).pipeThrough(encryptStream(publicKey, POLICY)));
    expect(streamed.length).toBe(whole.length);
    expect(same(await decrypt(nurse, streamed), content)).toBe(true);
    expect(same(await collect(streamOf(whole, [1, 11, 2, 9000]).pipeThrough(decryptStream(nurse))), content)).toBe(
      true,
    );
  },
);

test("the data may be a string, a view, shared memory or an array from another realm", async () => {
  const shared = new Uint8Array(new SharedArrayBuffer(2));
  shared.set([104, 105]);
  for (const data of ["hi", Buffer.from("chip").subarray(1, 3), shared, runInNewContext("Uint8Array.of(104, 105)")]) {
    expect(text(await decrypt(nurse, await encrypt(publicKey, POLICY, data, { aad: data }), { aad: "hi" }))).toBe("hi");
  }
});

test("the caller may wipe its arguments as soon as the call returns", async () => {
  const [data, aad] = [Buffer.from("secret"), Buffer.from("context")];
  const sealing = encrypt(publicKey, POLICY, data, { aad });
  data.fill(0);
  aad.fill(0);
  const sealed = await sealing;
  const opening = decrypt(nurse, sealed, { aad: "context" });
  sealed.fill(0);
  expect(text(await opening)).toBe("secret");
});

test("aad must be the same again, at any length", async () => {
  const aad = noise(100_000);
  const sealed = await encrypt(publicKey, POLICY, "x", { aad });
  expect(text(await decrypt(nurse, sealed, { aad }))).toBe("x");
  expect(await codeOf(decrypt(nurse, sealed, { aad: flipped(aad, -1) }))).toBe("INTEGRITY");
  expect(await codeOf(decrypt(nurse, sealed))).toBe("INTEGRITY");
  expect(text(await decrypt(nurse, await encrypt(publicKey, POLICY, "x"), { aad: "" }))).toBe("x");
});

test("a refusal names its cause, and the authority opens everything", async () => {
  const sealed = await encrypt(publicKey, "nurse and on_duty", "x");
  await expect(decrypt(nurse, sealed)).rejects.toMatchObject({ code: "NOT_SATISFIED", missing: ["on_duty"] });
  expect(await codeOf(decrypt(await Authority.create(), sealed))).toBe("WRONG_AUTHORITY");
  expect(text(await decrypt(authority, sealed))).toBe("x");
});

test("bad arguments are refused", async () => {
  const sealed = await encrypt(publicKey, POLICY, "x");
  const calls = [
    encrypt(publicKey, POLICY, 7),
    encrypt(publicKey, POLICY, "\ud800"),
    encrypt(publicKey, undefined, "x"),
    encrypt(nurse, POLICY, "x"),
    encrypt(publicKey, POLICY, "x", { add: "misspelt" }),
    encrypt(publicKey, POLICY, "x", { aad: null }),
    encrypt(publicKey, POLICY, "x", { signal: {} }),
    decrypt(publicKey, sealed),
    decrypt(undefined, sealed),
    decrypt(nurse, sealed.buffer),
    decrypt(nurse, sealed, "aad"),
    rewrap(nurse, sealed, "doctor", { add: "misspelt" }),
    rewrap(nurse, sealed, "doctor", { aad: null }),
    transform(nurse, sealed),
    inspect("a string"),
    inspect(null),
  ];
  expect(await Promise.all(calls.map(codeOf))).toEqual(calls.map(() => "INVALID_ARGUMENT"));
});

describe("damage to a small file", () => {
  let sealed;
  beforeAll(async () => {
    sealed = await encrypt(publicKey, POLICY, "hello");
  });

  test("a change to any byte is noticed", async () => {
    const [header] = split(sealed);
    // The preamble, the authority's id and the policy come first, and may now name another.
    const described = Buffer.from(header).indexOf(POLICY) + POLICY.length;
    const renamed = ["UNSUPPORTED_VERSION", "WRONG_AUTHORITY", "NOT_SATISFIED"];
    for (let index = 0; index < sealed.length; index++) {
      const allowed =
        index >= header.length ? ["INTEGRITY"] : ["INTEGRITY", "MALFORMED", ...(index < described ? renamed : [])];
      expect(allowed, `byte ${index}`).toContain(
        await codeOf(decrypt(nurse, flipped(sealed, index, 1 << (index % 8)))),
      );
    }
  });

  test("a cut at any length is noticed, and so is one more byte", async () => {
    const [header] = split(sealed);
    for (let length = 0; length < sealed.length; length++) {
      const code = await codeOf(decrypt(nurse, sealed.subarray(0, length)));
      expect(code, `${length} bytes`).toBe(length < header.length ? "MALFORMED" : "INTEGRITY");
    }
    expect(await codeOf(decrypt(nurse, join(sealed, Uint8Array.of(0))))).toBe("INTEGRITY");
  });

  test("a payload does not open under another file's header", async () => {
    const [header] = split(await encrypt(publicKey, POLICY, "hello"));
    expect(await codeOf(decrypt(nurse, join(header, split(sealed)[1])))).toBe("INTEGRITY");
  });

  test("a huge header length is refused before more is read", async () => {
    const { readable, writable } = decryptStream(nurse);
    writable
      .getWriter()
      .write(join(sealed.subarray(0, 9), Uint8Array.of(127, 255, 255, 255)))
      .catch(() => {});
    expect(await codeOf(collect(readable))).toBe("MALFORMED");
  });

  test("a file that was treated as text gets advice that says so", async () => {
    const [asUtf8, asLatin1] = ["utf8", "latin1"].map((encoding) => Buffer.from(sealed).toString(encoding));
    const saved = [Buffer.from(asUtf8), Buffer.from(asLatin1), Buffer.from(`\uFEFF${asLatin1}`, "utf16le")];
    for (const call of saved.flatMap((file) => [() => decrypt(nurse, file), () => inspect(file)])) {
      await expect(call()).rejects.toMatchObject({ code: "MALFORMED", message: expect.stringMatching(/as text/) });
    }
    const refusal = { code: "INVALID_ARGUMENT", message: expect.stringMatching(/as text/) };
    await expect(decrypt(nurse, asUtf8)).rejects.toMatchObject(refusal);
  });

  test("a key is not taken for a file", async () => {
    await expect(decrypt(nurse, nurse.toBytes())).rejects.toThrow(/Ciphertext.*SecretKey/);
  });
});

describe("inspect", () => {
  test("reads bytes, a header alone, a Blob and both kinds of stream", async () => {
    const sealed = await encrypt(publicKey, "nurse || doctor", noise(3 * CHUNK));
    const [header] = split(sealed);
    const expected = { policy: POLICY, scheme: "ac17-lu", curve: "bls12-381", authority: publicKey.id };
    for (const source of [sealed, header, new Blob([sealed]), streamOf(sealed, [5]), Readable.from([sealed])]) {
      expect(await inspect(source)).toMatchObject(expected);
    }
    expect(await codeOf(inspect(header.subarray(0, -1)))).toBe("MALFORMED");
  });

  test("cancels a stream after the header, and on abort", async () => {
    let cancelled = 0;
    const cancel = () => void cancelled++;
    await inspect(streamOf(await encrypt(publicKey, POLICY, noise(CHUNK)), [100], cancel));
    const silent = new ReadableStream({ cancel });
    expect(await codeOf(inspect(silent, { signal: AbortSignal.timeout(10) }))).toBe("TIMEOUT");
    expect(cancelled).toBe(2);
  });

  test("reports a stream that fails", async () => {
    const broken = new ReadableStream({ pull: (controller) => controller.error(new Error("unplugged")) });
    expect(await codeOf(inspect(broken))).toBe("CONNECTION");
  });
});

describe("a new header on the same payload", () => {
  const content = noise(2 * CHUNK + 1);
  let sealed;
  beforeAll(async () => {
    sealed = await encrypt(publicKey, POLICY, content, { aad: "7" });
  });

  test("rewrap changes who can open it", async () => {
    const streamed = collect(streamOf(sealed, [10, 70_000]).pipeThrough(rewrapStream(authority, "porter")));
    for (const moved of [await rewrap(nurse, sealed, "porter"), await streamed]) {
      expect(same(split(moved)[1], split(sealed)[1])).toBe(true);
      expect(same(await decrypt(porter, moved, { aad: "7" }), content)).toBe(true);
      expect(await codeOf(decrypt(nurse, moved, { aad: "7" }))).toBe("NOT_SATISFIED");
    }
    expect(await codeOf(rewrap(porter, sealed, "porter"))).toBe("NOT_SATISFIED");
    expect(await codeOf(rewrap(nurse, sealed, "porter or"))).toBe("POLICY_SYNTAX");
  });

  test.each([0, 5, CHUNK, CHUNK + 1])(
    "with aad, rewrap takes %i bytes only as the record that was meant",
    async (size) => {
      const record = await encrypt(publicKey, POLICY, noise(size), { aad: "9" });
      const through = (file, aad) => streamOf(file, [10, 9000]).pipeThrough(rewrapStream(authority, "porter", { aad }));
      for (const moved of [await rewrap(nurse, record, "porter", { aad: "9" }), await collect(through(record, "9"))]) {
        expect(same(await decrypt(porter, moved, { aad: "9" }), noise(size))).toBe(true);
      }
      expect(await outcome(through(record, "7"))).toMatchObject({ bytes: { length: 0 }, error: { code: "INTEGRITY" } });
      expect(await codeOf(rewrap(nurse, record, "porter", { aad: "" }))).toBe("INTEGRITY");
    },
  );

  test("with aad, rewrap refuses another record's header over the right payload, and a missing payload", async () => {
    const [header] = split(await encrypt(publicKey, POLICY, "secret", { aad: "9" }));
    const [own, payload] = split(sealed);
    for (const file of [join(header, payload), header, own, sealed.subarray(0, own.length + 40)]) {
      expect(await codeOf(rewrap(nurse, file, "porter", { aad: "7" }))).toBe("INTEGRITY");
    }
  });

  test("transform makes a file that only the retrieval key opens", async () => {
    const { transformKey, retrievalKey } = await nurse.outsource();
    const short = await transform(transformKey, sealed);
    expect(same(await collect(streamOf(sealed, [777]).pipeThrough(transformStream(transformKey))), short)).toBe(true);
    expect(same(split(short)[1], split(sealed)[1])).toBe(true);
    expect(same(await decrypt(retrievalKey, short, { aad: "7" }), content)).toBe(true);
    expect(await codeOf(decrypt(transformKey, short, { aad: "7" }))).toBe("INVALID_ARGUMENT");
    expect(await codeOf(decrypt(retrievalKey, sealed, { aad: "7" }))).toBe("MALFORMED");
    expect(await codeOf(decrypt(nurse, short, { aad: "7" }))).toBe("MALFORMED");
  });
});
