// Compiled, and never run, by types.test.js.

import { Policy, policy, type Schema, type Values } from "abke";

const parsed = await Policy.parse(policy`country in ${["DE"]}`, {
  nurse: "flag",
  born: "date",
  country: { type: "enum", values: ["DE", "FR"], optional: true },
  roles: { type: "set", values: ["admin"] },
});
await parsed.evaluate({ born: "1990-04-01" });
await parsed.evaluate({ born: "1990-04-01", nurse: true, country: "FR", roles: ["admin"] });
// @ts-expect-error: `born` is required
await parsed.evaluate({ nurse: true });
// @ts-expect-error: no such field
await parsed.evaluate({ born: "1990-04-01", nruse: true });
// @ts-expect-error: no such enum value
await parsed.evaluate({ born: "1990-04-01", country: "US" });
// @ts-expect-error: no such member
await parsed.explain({ born: "1990-04-01", roles: ["root"] });
// @ts-expect-error: not a flag
await parsed.explain(["born"]);
// @ts-expect-error: the template takes no objects
policy`email == ${{}}`;

declare const loaded: Schema;
const anything: Values = { any: 1n, place: { lat: 0, lon: 0 } };
await (await Policy.parse("any > 0", loaded)).evaluate(anything);
await (await Policy.parse("a")).evaluate(["a"]);
