import { Issuer, Policy } from "abke";
import { Authority } from "abke/abe";
import { describe, expect, test } from "vitest";

const schema = { member: "flag", banned: "flag" };

const readers = {
  "issuer.issue": async (values) => (await (await Issuer.create({ name: "club", schema })).issue(values)).values.banned,
  "authority.issue": async (values) => (await (await Authority.create({ schema })).issue(values)).values.banned,
  "an authority with no schema": async (values) =>
    (await (await Authority.create()).issue(values)).values.banned ?? false,
  "Policy.evaluate": async (values) => (await Policy.parse("banned", schema)).evaluate(values),
  "a Policy with no schema": async (values) => (await (await Policy.parse("banned")).explain(values)).satisfied,
};

class Member {
  member = true;
  get banned() {
    return true;
  }
  save() {}
}

describe.each(Object.entries(readers))("%s", (_, isBanned) => {
  test.each([
    ["a class's getter", new Member()],
    ["a parent class's getter", new (class extends Member {})()],
    ["a prototype", Object.create({ banned: true })],
    ["a property that is not enumerable", Object.defineProperty({}, "banned", { value: true })],
  ])("reads a value from %s", async (_, values) => {
    expect(await isBanned(values)).toBe(true);
  });
});

test.each([[schema], [undefined]])(
  "nothing is taken from a polluted Object.prototype, with the schema %o",
  async (fields) => {
    const parsed = await Policy.parse("banned", fields);
    Object.defineProperty(Object.prototype, "banned", { value: true, configurable: true });
    const verdict = parsed.evaluate({ member: true });
    delete Object.prototype.banned;
    expect(await verdict).toBe(false);
  },
);

test("with a schema, getters that are not fields are left alone", async () => {
  class Row extends Member {
    get connection() {
      throw new Error("not loaded");
    }
  }
  expect(await readers["authority.issue"](new Row())).toBe(true);
});

describe("input far past a limit", () => {
  const refusal = { code: "LIMIT_EXCEEDED", message: expect.stringContaining("the limit for one call") };

  test("is refused before it is encoded whole", async () => {
    let read = 0;
    const flags = new Proxy(Array(1e6).fill("a"), { get: (list, key) => ++read && list[key] });
    await expect((await Authority.create()).issue(flags)).rejects.toMatchObject(refusal);
    expect(read).toBeLessThan(10);
  });

  test("is refused in a schema and in a policy too", async () => {
    const fields = Object.fromEntries(Array.from({ length: 500_000 }, (_, index) => [`f${index}`, "flag"]));
    await expect(Issuer.create({ name: "big", schema: fields })).rejects.toMatchObject(refusal);
    await expect(Policy.parse("a".repeat(2 ** 25))).rejects.toMatchObject(refusal);
  });
});
