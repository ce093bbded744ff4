import { describe, expect, test } from "vitest";
import { CURVES } from "../../dist/engine/generated/registry.js";
import { callReference } from "../support/reference.js";

// The comparisons are in rust/curves/src/reference. A difference traps, and `cargo test -p abke-curves` may name it.
describe.each(Object.keys(CURVES))("%s agrees with stock arkworks in WebAssembly", (curve) => {
  test.each(["fields", "g1", "combs", "g2", "pairings", "target"])("%s", async (name) => {
    await expect(callReference("compare", { curve, name, seed: Buffer.from("simd") })).resolves.toBeUndefined();
  });
});

test("a failed assertion in a comparison is seen here", async () => {
  const compared = callReference("compare", { name: "no such comparison", seed: Buffer.from("simd") });
  await expect(compared).rejects.toMatchObject({ code: "INTERNAL" });
});
