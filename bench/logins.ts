/** The logins that are measured. Server and client each derive the same one from its description. */

import { Issuer, type Session } from "abke";
import { check, range } from "./case.js";
import type { LoginSpec, Workload } from "./login-spec.js";

/** A `uint` has at most 512 bits, so a long input is several fields. */
const FIELD_BITS = 200;

const fieldWidths = (bits: number): number[] =>
  range(Math.ceil(bits / FIELD_BITS), (field) => Math.min(FIELD_BITS, bits - field * FIELD_BITS));

/**
 * A shift register, s[i + n] = s[i] ⊕ s[i + 1]·s[i + 3], and then the parity of its last n bits. Each AND reads a new
 * pair of wires and reaches the output, so no compiler can fold, share or drop one.
 */
export function shiftRegister(bits: number, gates: number): string {
  const state = range(bits, (wire) => wire);
  const lines: string[] = [];
  const gate = (kind: string, a?: number, b?: number): number => {
    const wire = bits + lines.length;
    lines.push(`2 1 ${a} ${b} ${wire} ${kind}`);
    return wire;
  };
  for (let i = 0; i < gates; i++) state.push(gate("XOR", state[i], gate("AND", state[i + 1], state[i + 3])));
  state.slice(-bits).reduce((parity, wire) => gate("XOR", parity, wire));
  const widths = fieldWidths(bits);
  return `${lines.length} ${bits + lines.length}\n${widths.length} ${widths.join(" ")}\n1 1\n\n${lines.join("\n")}\n`;
}

function runShiftRegister(input: number[], gates: number): number {
  const state = [...input];
  const at = (index: number): number => state[index] as number;
  for (let i = 0; i < gates; i++) state.push(at(i) ^ (at(i + 1) & at(i + 3)));
  return state.slice(-input.length).reduce((parity, bit) => parity ^ bit);
}

export function circuitsOf(workload: Workload): Record<string, string> | undefined {
  return typeof workload === "string" ? undefined : { mix: shiftRegister(workload.bits, workload.gates) };
}

const EU = "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK".split(" ");

interface Terms {
  schema: object;
  policy: string;
  holders: object[];
}

export function termsOf(workload: Workload): Terms {
  if (workload === "one flag") return { schema: { member: "flag" }, policy: "member", holders: [{ member: true }] };
  if (workload === "zeros or ones") {
    const holders = [{ x: 0 }, { x: 0xffff }];
    return { schema: { x: { type: "uint", bits: 16 } }, policy: "x == 0 or x == 0xffff", holders };
  }
  if (workload === "age gate") {
    // Sorted, so that the allowed values are no simple range.
    const countries = [...EU, "CA", "CH", "GB", "JP", "US"].sort();
    return {
      schema: { born: "date", country: { type: "enum", values: countries } },
      policy: `born <= today - 18 years and country in (${EU.join(", ")})`,
      holders: [{ born: "1990-04-01", country: "DE" }],
    };
  }
  const input = range(workload.bits, () => Math.round(Math.random()));
  const fields = fieldWidths(workload.bits).map((bits, index) => {
    const digits = input.slice(index * FIELD_BITS, index * FIELD_BITS + bits).reverse();
    return { name: `x${index}`, type: { type: "uint", bits }, value: BigInt(`0b${digits.join("")}`) };
  });
  return {
    schema: Object.fromEntries(fields.map(({ name, type }) => [name, type])),
    policy: `mix(${fields.map(({ name }) => name).join(", ")}) == ${runShiftRegister(input, workload.gates)}`,
    holders: [Object.fromEntries(fields.map(({ name, value }) => [name, value]))],
  };
}

/** Answers only a visitor who speaks, so that other logins cost no record. */
async function greet(session: Session): Promise<void> {
  if ((await session.receive()) !== undefined) await session.send("welcome");
}

/** The options of a server for this login, and a ticket that lacks only its address. */
export async function issueLogin({ workload, curve, scheme }: LoginSpec) {
  const { schema, policy, holders } = termsOf(workload);
  const circuits = circuitsOf(workload);
  const issuer = await Issuer.create({ name: "bench", schema: schema as never, curve, scheme });
  const cost = await issuer.publicKey.cost(policy, { circuits });
  if (typeof workload === "object") {
    check(cost.inputBits >= workload.bits && cost.andGates >= workload.gates, "every bit and gate survives compiling");
  }
  const credentials = await Promise.all(holders.map(async (values) => (await issuer.issue(values as never)).toText()));
  return {
    options: { issuers: [issuer.publicKey], policy, circuits, onSession: greet },
    ticket: { credentials, cost },
  };
}
