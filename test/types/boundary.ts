// Each call to Rust that is marked here must fail to compile.

import { ABE } from "../../dist/engine/operations/abe.js";
import { here } from "../../dist/engine/runner.js";

const key = new Uint8Array();
const { rows } = await here.call(ABE.cost, { key, policy: "a", now: 0 });
rows satisfies number;

// @ts-expect-error a misspelt field
here.call(ABE.cost, { key, polcy: "a", now: 0 });

const input = { key, short: key, haeder: key };
// @ts-expect-error a misspelt field that could have been undefined
here.call(ABE.finish, input);

// @ts-expect-error a misspelt field of the output
(await here.call(ABE.cost, { key, policy: "a", now: 0 })).row;

// @ts-expect-error a misspelt operation
here.call(ABE.cots, { key, policy: "a", now: 0 });
