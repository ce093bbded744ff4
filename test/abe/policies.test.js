import { readFileSync } from "node:fs";
import { Authority, decrypt, encrypt, inspect } from "abke/abe";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { describeWithVectors, readVectorJson } from "../support/vectors.js";
import { codeOf, text } from "./schemes-support.js";

const { schema, defaults, cases } = JSON.parse(
  readFileSync(new URL("../cases/policies.json", import.meta.url), "utf8"),
);
const names = (count) => Array.from({ length: count }, (_, index) => `a${index}`);

/** True if the key opens a file under the policy, false if it is refused, or else the error's code. */
async function verdict(key, policy) {
  try {
    return text(await decrypt(key, await encrypt(key.publicKey, policy, "record"))) === "record" || "wrong plaintext";
  } catch (error) {
    return error.code === "NOT_SATISFIED" ? false : (error.code ?? error);
  }
}

describe("the cases", () => {
  let authority;
  beforeAll(async () => {
    authority = await Authority.create({ schema });
  });

  test.each(cases.filter(({ only }) => only !== "login"))("$policy with $values", async (given) => {
    expect(await verdict(await authority.issue({ ...defaults, ...given.values }), given.policy)).toBe(given.expect);
  });
});

describeWithVectors("CIRCL's policies", () => {
  test("give their verdicts", async () => {
    const optionalEnum = (...values) => ({ type: "enum", values, optional: true });
    const authority = await Authority.create({
      schema: {
        region: optionalEnum("US", "EU", "AZ", "ASIA"),
        tier: optionalEnum("1", "2", "3"),
        owner: { type: "text", optional: true },
      },
    });
    const vectors = readVectorJson("circl-policies/policies.json");
    expect(vectors).toHaveLength(9);
    for (const { policy, attributes, success } of vectors) {
      expect(await verdict(await authority.issue(attributes), policy), policy).toBe(success);
    }
  });
});

describe("with no schema", () => {
  let authority;
  beforeAll(async () => {
    authority = await Authority.create();
  });

  test.each([
    ["nurse and clearance >= 3 and ward == icu", true],
    ["clearance > 4 or ward == er or doctor", false],
    ["clearance != 4294967295", true],
    ["age >= 0", false],
    ["ward or clearance or nurse == 1", false],
    ["not doctor", "POLICY_INVALID"],
    ["ward != er", "POLICY_INVALID"],
    ["born < 2000-01-01", "POLICY_INVALID"],
  ])("%s", async (policy, expected) => {
    expect(await verdict(await authority.issue({ nurse: true, clearance: 4, ward: "icu" }), policy)).toBe(expected);
  });

  test("a refusal lists the missing conditions, and its message names the first few", async () => {
    const key = await authority.issue(["a0"]);
    const error = await decrypt(key, await encrypt(key.publicKey, names(30).join(" and "), "")).catch((error) => error);
    expect(error).toMatchObject({ code: "NOT_SATISFIED", missing: names(30).slice(1) });
    expect(error.message).toMatch(/a1; a2; .*a8; and 21 more$/);
  });

  test("a thousand rows open, and other work runs meanwhile", async () => {
    const key = await authority.issue(names(1000));
    let turns = 0;
    const timer = setInterval(() => turns++, 1);
    const verdicts = [await verdict(key, names(1000).join(" and ")), await verdict(key, `700 of (${names(1400)})`)];
    clearInterval(timer);
    expect(verdicts).toEqual([true, true]);
    expect(turns).toBeGreaterThan(10);
  });

  test("the deepest policy opens", async () => {
    let policy = "n > 2863311530 or a";
    for (let level = 0; level < 256; level++) policy = `${level % 2 ? "b or" : "a and"} (${policy})`;
    expect(await verdict(await authority.issue({ a: true, n: 1 }), policy)).toBe(true);
  });

  test("rows and attributes stop at their limits", async () => {
    expect((await authority.publicKey.cost(names(10_000).join(" or "))).rows).toBe(10_000);
    expect(await codeOf(encrypt(authority.publicKey, names(10_001).join(" or "), ""))).toBe("LIMIT_EXCEEDED");
    expect(await codeOf(encrypt(authority.publicKey, names(20_000).join(" or "), ""))).toBe("LIMIT_EXCEEDED");
    expect(await codeOf(authority.issue(names(10_001)))).toBe("LIMIT_EXCEEDED");
  });
});

test("today is resolved once, when the file is encrypted", async () => {
  const authority = await Authority.create({ schema: { born: "date" } });
  const [adult, minor] = await Promise.all(["2012-06-15", "2012-06-16"].map((born) => authority.issue({ born })));
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.parse("2030-06-15T23:59:59Z"));
  try {
    const sealed = await encrypt(authority.publicKey, "born <= today - 18 years", "record");
    clock.mockReturnValue(Date.parse("2040-01-01T00:00:00Z"));
    expect((await inspect(sealed)).policy).toBe("born <= 2012-06-15");
    expect(text(await decrypt(adult, sealed))).toBe("record");
    expect(await codeOf(decrypt(minor, sealed))).toBe("NOT_SATISFIED");
  } finally {
    clock.mockRestore();
  }
});
