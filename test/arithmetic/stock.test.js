import { expect, test } from "vitest";
import { callReference } from "../support/reference.js";

// The comparisons are in rust/curves/src/reference. A difference traps, and `cargo test -p abke-curves` may name it.
test.each(["fields", "g1", "g2", "pairings", "target"])("%s agree with stock arkworks in WebAssembly", async (name) => {
  await expect(callReference("compare", { name, seed: Buffer.from("simd") })).resolves.toBeUndefined();
});

test("a failed assertion in a comparison is seen here", async () => {
  const compared = callReference("compare", { name: "no such comparison", seed: Buffer.from("simd") });
  await expect(compared).rejects.toMatchObject({ code: "INTERNAL" });
});
