// The login circuit of docs/formats/policy.md for an `and` of flags, and its garbling by docs/formats.md.

import { blake3 } from "@noble/hashes/blake3.js";
import { join, xor } from "./notation.js";

const [FALSE, TRUE] = [0, 1];
const not = (bit) => bit ^ 1;

/** Gives the credential bits that are read, and the gates as `[operation, ...wires]`. The last gate is the output. */
export function compile(bitCount, flagBits, todayCode) {
  const operands = [];
  const input = (index) => 2 * (index + 1);
  function and(...bits) {
    const [low, high] = bits.sort((a, b) => a - b);
    if (low <= TRUE) return low === TRUE ? high : FALSE;
    return 2 * (bitCount + operands.push([low, high]));
  }
  const or = (a, b) => not(and(not(a), not(b)));

  // With one side constant, majority(aᵢ, ¬bᵢ, c) is an `and` or an `or`.
  let unexpired = TRUE;
  for (let i = 0; i < 17; i++) unexpired = ((todayCode >> i) & 1 ? and : or)(input(1 + i), unexpired);
  let round = [...flagBits.map(input), unexpired].sort((a, b) => a - b);
  while (round.length > 1) {
    round = round.flatMap((bit, at, all) => (at % 2 ? [] : at + 1 < all.length ? and(bit, all[at + 1]) : bit));
  }
  and(round[0], input(0));

  const read = new Set(operands.flat().map((bit) => (bit >> 1) - 1));
  const inputs = [...read].filter((index) => index < bitCount).sort((a, b) => a - b);
  const wires = new Map(inputs.map((index, wire) => [input(index), wire]));
  const gates = [];
  const write = (bit, gate) => wires.set(bit, inputs.length + gates.push(gate) - 1).get(bit);
  const wireOf = (bit) => wires.get(bit) ?? write(bit, ["NOT", wires.get(not(bit))]);
  for (const [at, pair] of operands.entries()) write(input(bitCount + at), ["AND", ...pair.map(wireOf)]);
  return { inputs, gates };
}

function G(key, label, i) {
  const tweak = Buffer.alloc(4);
  tweak.writeUInt32LE(i);
  return Buffer.from(blake3(join(label, tweak), { key, dkLen: 16 }));
}

export function garble({ inputs, gates }, coins) {
  const [key, delta] = [coins.xof(32), coins.xof(16)];
  const [zeros, rows] = [inputs.map(() => coins.xof(16)), []];
  for (const [operation, a, b] of gates) {
    const one = xor(zeros[a], delta);
    zeros.push(operation === "NOT" ? one : G(key, zeros[a], rows.length));
    if (operation === "AND") rows.push(xor(xor(zeros.at(-1), G(key, one, rows.length)), zeros[b]));
  }
  return { key, delta, rows, labelOf: (wire, bit) => (bit ? xor(zeros.at(wire), delta) : zeros.at(wire)) };
}

/** From `{ bit, label }` for each input to the same for every wire. */
export function evaluate({ gates }, garbled, inputs) {
  const [key, wires] = [garbled.subarray(0, 32), [...inputs]];
  let i = 0;
  for (const [operation, ...operands] of gates) {
    const [a, b] = operands.map((wire) => wires[wire]);
    if (operation === "NOT") {
      wires.push({ bit: 1 - a.bit, label: a.label });
      continue;
    }
    const [hashed, row] = [G(key, a.label, i), garbled.subarray(32 + 16 * i++)];
    wires.push({ bit: a.bit & b.bit, label: a.bit ? xor(xor(hashed, row), b.label) : hashed });
  }
  return wires;
}
