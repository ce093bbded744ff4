/** A long stream through abke, beside the bare cipher. */

import { Authority, type ByteTransform, decryptStream, encryptStream } from "abke/abe";
import { type Case, check, MIB, ms, range, type Suite, times } from "../case.js";
import { waited } from "../clock.js";

export const STREAM_MIB = 256;

const BLOCK = new Uint8Array(MIB).fill(7);

/** Pipes the chunks through each transform and into `take`. */
async function pump(chunks: Uint8Array[], transforms: ByteTransform[], take: (chunk: Uint8Array) => void) {
  const rest = chunks.values();
  const source = new ReadableStream<Uint8Array>({
    pull(controller) {
      const { done, value } = rest.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  const output = transforms.reduce<ReadableStream<Uint8Array>>((stream, next) => stream.pipeThrough(next), source);
  await output.pipeTo(new WritableStream({ write: take }));
}

/** Streams the chunks, and keeps nothing of the output but its length. */
export async function drain(chunks: Uint8Array[], ...transforms: ByteTransform[]): Promise<number> {
  let length = 0;
  await pump(chunks, transforms, (chunk) => {
    length += chunk.length;
  });
  return length;
}

export const plaintext = (mebibytes: number): Uint8Array[] => range(mebibytes, () => BLOCK);

function streams(direction: "encrypt" | "decrypt"): Case["setUp"] {
  return async ({ curve }) => {
    const authority = await Authority.create({ curve });
    const key = await authority.issue(["a"]);
    const encrypting = (): ByteTransform => encryptStream(authority.publicKey, "a");
    const file: Uint8Array[] = [];
    if (direction === "decrypt") await pump(plaintext(STREAM_MIB), [encrypting()], (chunk) => file.push(chunk));

    const cipher = { name: "AES-GCM", length: 256, iv: new Uint8Array(12) };
    const aes = await crypto.subtle.generateKey(cipher, false, ["encrypt", "decrypt"]);
    const block = direction === "encrypt" ? BLOCK : await crypto.subtle.encrypt(cipher, aes, BLOCK);

    return async () => {
      const [ours, length] = await waited(() =>
        direction === "encrypt" ? drain(plaintext(STREAM_MIB), encrypting()) : drain(file, decryptStream(key)),
      );
      check(length >= STREAM_MIB * MIB, "the whole stream came through");
      const [bare] = await waited(async () => {
        for (let count = 0; count < STREAM_MIB; count++) await crypto.subtle[direction](cipher, aes, block);
      });
      return { abke: ms(ours), "bare WebCrypto": ms(bare), "times WebCrypto": times(ours / bare) };
    };
  };
}

export function streamingSuite(): Suite {
  const targets = { "times WebCrypto": { atMost: 2.5 } };
  return {
    id: "streaming",
    title: "Streaming",
    about: "A large file, beside the cipher alone. It goes from memory to a sink that keeps nothing.",
    tables: [["abke", "bare WebCrypto", "times WebCrypto"]],
    charts: [{ columns: ["abke", "bare WebCrypto"] }],
    cases: [
      { name: `Encrypt ${STREAM_MIB} MiB`, setUp: streams("encrypt"), targets },
      { name: `Decrypt ${STREAM_MIB} MiB`, setUp: streams("decrypt"), targets },
    ],
  };
}
