// Streams in a process of its own, and prints how far its resident memory rose.

import { Authority, decryptStream, encryptStream } from "abke/abe";

const [mode, mebibytes] = [process.argv[2], Number(process.argv[3])];
const authority = await Authority.create();
const key = await authority.issue(["nurse"]);
const piece = new Uint8Array((mode === "one write" ? mebibytes : 1) * 2 ** 20).fill(7);

async function stream(piece, count) {
  let left = count;
  const source = new ReadableStream({
    pull: (controller) => (left-- ? controller.enqueue(piece) : controller.close()),
  });
  const sealed = source.pipeThrough(encryptStream(authority.publicKey, "nurse"));
  let [bytes, peak] = [0, 0];
  for await (const part of mode === "encrypt and decrypt" ? sealed.pipeThrough(decryptStream(key)) : sealed) {
    bytes += part.length;
    peak = Math.max(peak, process.memoryUsage.rss());
  }
  return { bytes, peak };
}

await stream(piece.subarray(0, 1), 1);
const before = process.memoryUsage.rss();
const { bytes, peak } = await stream(piece, (mebibytes * 2 ** 20) / piece.length);
console.log(JSON.stringify({ bytes, extra: peak - before }));
