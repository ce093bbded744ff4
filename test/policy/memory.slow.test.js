/** Input past a limit is refused in little memory. Each case has a process of its own, since a peak never falls. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const PRELUDE = `
  import { Issuer, Policy } from "abke";
  const schema = Object.fromEntries([..."abcdefghi"].map((name) => [name, { type: "uint", bits: 512 }]));
  const { publicKey } = await Issuer.create({ name: "gov", schema });
  await publicKey.cost("a > 1");
  await Policy.parse("a");
  const before = process.memoryUsage.rss();
  const report = (outcome) => console.log(JSON.stringify({ outcome, bytes: process.resourceUsage().maxRSS * 1024 - before }));
`;

test.each([
  [
    "a circuit file of 33 bytes",
    'Policy.parse("c(a) == 1", schema, { circuits: { c: "0 16000000\\n1 16000000\\n1 16000000\\n" } })',
    "bits in a number",
  ],
  ["products", 'publicKey.cost("a * b * c * d > 12345")', "AND gates"],
  [
    "a long sum",
    'publicKey.cost(Array.from({ length: 4500 }, (_, i) => "abcde"[i % 5]).join("+") + " > 12345")',
    "AND gates",
  ],
  ["too many bits under many gates", 'publicKey.cost("a * b + c * d + e * f > g + h + i")', "input bits"],
])("refusing %s takes under 100 MB", { timeout: 120_000 }, async (_, call, cause) => {
  const script = `${PRELUDE} await ${call}.then(() => report("accepted"), (error) => report(error.message));`;
  const flags = ["--max-old-space-size=512", "--input-type=module", "--eval", script];
  const { outcome, bytes } = JSON.parse((await promisify(execFile)(process.execPath, flags)).stdout);
  expect(outcome).toContain(cause);
  expect(bytes).toBeLessThan(100 << 20);
});
