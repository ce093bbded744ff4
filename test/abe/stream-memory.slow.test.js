import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test.each([
  ["encrypt and decrypt", 1024],
  ["one write", 256],
])("%s: %i MiB pass in under 64 MiB of extra memory", async (mode, mebibytes) => {
  const script = fileURLToPath(new URL("stream-memory.js", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [script, mode, String(mebibytes)]);
  const { bytes, extra } = JSON.parse(stdout);
  expect(Math.floor(bytes / 2 ** 20)).toBe(mebibytes);
  expect(extra / 2 ** 20).toBeLessThan(64);
});
