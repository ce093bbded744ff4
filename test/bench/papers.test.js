import { describe, expect, test } from "vitest";
import { ms } from "../../bench/case.ts";
import { compareOrders } from "../../bench/order.ts";
import { paperSuites } from "../../bench/papers/index.ts";
import { TABLE_9, TABLE_11 } from "../../bench/papers/squared-figures.ts";
import { abeModules, schemesModules } from "../../dist/engine/generated/families.js";
import { CURVES } from "../../dist/engine/generated/registry.js";
import { here } from "../../dist/engine/runner.js";
import { callReference } from "../support/reference.js";
import { FULL, reading, run } from "./support.js";

const published = (id, name) =>
  paperSuites(FULL)
    .find((suite) => suite.id === id)
    .cases.find((each) => each.name === name).published;

describe("the published figures", () => {
  // Tables 10 and 13 of ABE Squared print these again, each beside its own name.
  test.each([
    ["bls12-381", "wat11-i OK", "10,555", "101,181", "63,151"],
    ["bls12-381", "rw13 OE", "51,401", "54,491", "112,072"],
    ["bn382", "ac17 OD", "16,184", "41,776", "4,033"],
    ["bls12-446", "ac17-lu OK", "65,029", "79,552", "11,109"],
    ["bn446", "wat11-iv OK", "64,486", "144,159", "101,924"],
  ])("of Table 9 on %s stand beside %s", (curve, variant, ...cycles) => {
    const row = published(`squared-9-${curve}`, `${variant}, 100 attributes`);
    expect(["keygen", "encrypt", "decrypt"].map((name) => row[`bare ${name}`].printed.split(" ")[0])).toEqual(cycles);
  });

  test("of Table 11 agree with Table 9", () => {
    const byOperation = [0, 1, 2].flatMap((operation) => [1, 10, 100].map((count) => TABLE_11[count][operation]));
    expect(byOperation).toEqual(TABLE_9["bls12-381"]["rw13 OE"]);
  });

  test("turn into the milliseconds of Table 7b", () => {
    expect(published("squared-9-bn254", "rw13 OK, 100 attributes")["bare encrypt"].value).toBeCloseTo(14.5, 1);
  });

  test("of Zavattoni's Table IV add up to its overall costs", () => {
    const overall = (name) => Object.values(published("zavattoni-4", name)).reduce((sum, { value }) => sum + value, 0);
    const names = ["6 attributes in G1", "20 attributes in G1", "6 attributes in G2", "20 attributes in G2"];
    expect(names.map((name) => Math.round(3400 * overall(name)))).toEqual([7642, 21_625, 7762, 22_651]);
  });

  test("are absent where the paper has none", () => {
    expect(published("squared-9-bn254", "ac17 OE, 10 attributes")["bare keygen"]).toBeUndefined();
    expect(published("squared-sweep", "ac17 OE, 50 attributes")["bare keygen"]).toBeUndefined();
    expect(published("green-8", "50 attributes")["local decrypt"]).toBeUndefined();
  });
});

describe("the order of two schemes", () => {
  async function compare(a, b, [inPaperA, inPaperB] = [20, 10]) {
    const scheme = (name, readings, work) => {
      const rest = [...readings];
      const more = { rounds: { warmUp: 0, measure: readings.length }, published: { work } };
      return reading(name, () => ({ work: ms(rest.pop()) }), more);
    };
    const rankings = [{ title: "Work", columns: { here: "work" }, rows: { A: "a", B: "b" } }];
    const [suite] = await run([scheme("a", a, inPaperA), scheme("b", b, inPaperB)], { rankings });
    const { table, findings } = compareOrders(suite);
    return [...table.slice(1).map(([, order]) => order), findings[0]];
  }
  const [FAST, SLOW] = [
    [9, 10, 10, 10, 11],
    [29, 30, 30, 30, 31],
  ];
  const SAME = "No two schemes change places by more than the noise.";

  test("is said to differ where both leads are clear", async () => {
    const finding = "The order differs. Work, here: A is 3× as fast as B, but in the paper it takes 2× as long.";
    expect(await compare(FAST, SLOW)).toEqual(["B < A", "A < B", finding]);
  });

  test.each([
    ["we agree", [SLOW, FAST], ["B < A", "B < A", SAME]],
    ["our rounds overlap", [[9, 10, 10, 10, 30], SLOW], ["B < A", "A ≈ B", SAME]],
    ["our lead is under 5%", [Array(5).fill(100), Array(5).fill(104)], ["B < A", "A ≈ B", SAME]],
    ["the paper's lead is under 5%", [FAST, SLOW, [104, 100]], ["B ≈ A", "A < B", SAME]],
    [
      "we have too few rounds",
      [FAST.slice(1), SLOW.slice(1)],
      ["B < A", "Our own order is given only after 5 rounds."],
    ],
  ])("is not, where %s", async (_, given, expected) => {
    expect(await compare(...given)).toEqual(expected);
  });
});

describe("the bare scheme", () => {
  test.each(Object.keys(CURVES))("opens with the right key alone on %s", async (curve) => {
    const step = (name, input) => callReference(`bare${name}`, { curve, handle: 1, ...input });
    await step("Start", { scheme: "rw13", optimize: "encrypt" });
    await step("Compile", { policy: "a and b" });
    await expect(step("Decrypt")).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
    await step("Encrypt");
    await step("Keygen", { values: ["a"], keepKey: false });
    await expect(step("Decrypt")).rejects.toMatchObject({ code: "NOT_SATISFIED" });
    await step("Keygen", { values: ["a", "b"], keepKey: false });
    expect([await step("Decrypt"), await step("Count")]).toEqual([true, [0, 6, 7, 0]]);
  });

  test.each([
    ["abe", abeModules, "bls12-381"],
    ["schemes", schemesModules, "bls12-381"],
    ["full", schemesModules, "bn446"],
  ])("is not in the shipped module %s", async (_, modules, curve) => {
    for (const name of ["reference.bareStart", "abe.bareStart"]) {
      await expect(here.call({ name, modules }, {}, { curve })).rejects.toThrow("has no operation");
    }
  });
});
