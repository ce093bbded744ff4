// Chains and forks of amendments, drawn from a seed. Every key meets every file, and a plain evaluator says who opens.
// To draw more histories, set ABKE_HISTORIES to their number.

import { Authority, AuthorityPublicKey, SecretKey, TransformKey, transform } from "abke/abe";
import { expect, test } from "vitest";
import { enumOf, opens, seal, setOf, xof } from "./revisions-support.js";

const SEEDS = Array.from({ length: Number(process.env.ABKE_HISTORIES ?? 3) }, (_, seed) => seed);
const [REVISIONS, KEYS_EACH, FILES_EACH] = [7, 3, 4];

/** Few words, so that forks collide, and fields share their names with values. */
const WORDS = ["a", "b", "c", "d", "e", "legal", "level", "nurse"];
const NEW_FIELDS = ["legal", "level", "c"];

function dice(seed) {
  const stream = xof("histories", String(seed));
  const below = (bound) => Buffer.from(stream.xof(4)).readUInt32BE() % bound;
  const pick = (items) => items[below(items.length)];
  const shuffled = (items) =>
    items
      .map((item) => [below(1e6), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  return { below, pick, some: (items, count = 1 + below(items.length)) => shuffled(items).slice(0, count) };
}

function drawField({ below, pick, some }) {
  const [bits, values] = [2 + below(2), some(WORDS, 1 + below(3))];
  const numbers = [
    { type: "uint", bits },
    { type: "int", bits },
  ];
  return pick([{ type: "flag" }, { type: "text" }, ...numbers, ...numbers, enumOf(...values), setOf(...values)]);
}

function drawAdditions(draw, schema) {
  const add = {};
  for (const name of draw.some([...NEW_FIELDS, "dept", "wards"], 3)) {
    const unused = WORDS.filter((word) => schema[name]?.values?.includes(word) === false);
    if (!schema[name]) add[name] = drawField(draw);
    else if (unused.length) add[name] = { type: schema[name].type, values: draw.some(unused, 1 + draw.below(2)) };
  }
  return add;
}

function drawValue({ below, pick }, { type, bits, values }) {
  if (type === "flag") return below(3) > 0;
  if (type === "set") return values.filter(() => below(2));
  if (bits) return below(2 ** bits) - (type === "int" ? 2 ** (bits - 1) : 0);
  return pick(values ?? WORDS.slice(0, 2));
}

const COMPARISONS = {
  "<": (a, b) => a < b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
};

/** A rule has its `text`, and is a test on one field, a negation, or `needed` of some rules. */
function drawRule(draw, schema, depth, isNegated = false) {
  const shape = depth ? draw.below(5) : 0;
  if (shape === 1) {
    const not = drawRule(draw, schema, depth - 1, !isNegated);
    return { text: `not (${not.text})`, not };
  }
  if (shape > 1) {
    const of = Array.from({ length: 2 + draw.below(2) }, () => drawRule(draw, schema, depth - 1, isNegated));
    const needed = 1 + draw.below(of.length);
    return { text: `${needed} of (${of.map(({ text }) => text).join(", ")})`, needed, of };
  }
  // A key cannot show what its text is not.
  const field = draw.pick(Object.keys(schema).filter((name) => !isNegated || schema[name].type !== "text"));
  const { type, values } = schema[field];
  const spelt = (word) => (word === "nurse" ? '"nurse"' : word);
  if (type === "flag") return { field, text: field, holds: (value) => value };
  if (type === "set") {
    const member = draw.pick(values);
    return { field, member, text: `${field} has ${spelt(member)}`, holds: (value) => value.includes(member) };
  }
  if (type === "enum" && draw.below(2)) {
    const listed = draw.some(values);
    return { field, text: `${field} in (${listed.map(spelt).join(", ")})`, holds: (value) => listed.includes(value) };
  }
  const operator = draw.pick({ text: ["=="], enum: ["==", "!="] }[type] ?? Object.keys(COMPARISONS));
  const other = drawValue(draw, schema[field]);
  return { field, text: `${field} ${operator} ${spelt(other)}`, holds: (value) => COMPARISONS[operator](value, other) };
}

const testsOf = (rule) => (rule.field ? [rule] : (rule.of ?? [rule.not]).flatMap(testsOf));

/** True, false, or `undefined` where the key says nothing. `schema` is the writer's. */
function evaluate(rule, schema, holder) {
  if (rule.not) return { true: false, false: true }[evaluate(rule.not, schema, holder)];
  if (rule.of) {
    const verdicts = rule.of.map((each) => evaluate(each, schema, holder));
    if (verdicts.filter(Boolean).length >= rule.needed) return true;
    return verdicts.filter((verdict) => verdict !== false).length < rule.needed ? false : undefined;
  }
  const [asked, issued, value] = [schema[rule.field], holder.schema[rule.field], holder.values[rule.field]];
  if (value === undefined || asked.type !== issued.type || asked.bits !== issued.bits) return undefined;
  if (asked.type === "enum" && !asked.values.includes(value)) return undefined;
  if (asked.type === "set" && !issued.values.includes(rule.member)) return undefined;
  return rule.holds(value);
}

async function drawRevision(draw, parent) {
  const add = drawAdditions(draw, parent.schema);
  const schema = { ...parent.schema };
  for (const [name, field] of Object.entries(add)) {
    schema[name] = schema[name] ? { ...field, values: [...schema[name].values, ...field.values] } : field;
  }
  const change = draw.pick(["keep", "remove", "remove", "set"]);
  // This clause is one that somebody can meet.
  const [rule, nurse] = [drawRule(draw, schema, 1), { field: "nurse", holds: (value) => value }];
  const clause = { keep: parent.clause, set: { text: `${rule.text} or nurse`, needed: 1, of: [rule, nurse] } }[change];
  const amended = await parent.authority.amend({
    add: Object.keys(add).length ? add : undefined,
    require: change === "keep" ? undefined : (clause?.text ?? null),
    revision: parent.authority.publicKey.revision + 1,
  });
  return { schema, clause, authority: await Authority.from(amended.toBytes()) };
}

/** A delegate's model knows only the fields, and the values of sets, that it still speaks of. */
async function drawDelegate(draw, { key, schema, values }, clause) {
  const fields = [...new Set(["wards", ...draw.some(Object.keys(schema))])];
  const only = values.wards.filter(() => draw.below(2));
  const required = clause ? testsOf(clause) : [];
  const model = { schema: {}, values: {} };
  for (const name of [...fields, ...required.map(({ field }) => field)]) {
    const isAskedFor = (word) =>
      fields.includes(name) && (name !== "wards" || only.includes(word) || !values.wards.includes(word));
    const stays = (word) => isAskedFor(word) || required.some(({ field, member }) => field === name && member === word);
    model.schema[name] = schema[name].type === "set" ? setOf(...schema[name].values.filter(stays)) : schema[name];
    model.values[name] = values[name];
  }
  return { ...model, key: await SecretKey.from((await key.delegate(fields, { only: { wards: only } })).toBytes()) };
}

async function drawHolders(draw, { authority, schema, clause }) {
  const holders = [];
  while (holders.length < KEYS_EACH - 1) {
    const values = Object.fromEntries(Object.entries(schema).map(([name, field]) => [name, drawValue(draw, field)]));
    holders.push({ schema, values, key: await authority.issue(values) });
  }
  holders.push(await drawDelegate(draw, holders[0], clause));
  return holders;
}

test.for(SEEDS)("history %i", async (seed) => {
  const draw = dice(seed);
  const schema = {
    nurse: { type: "flag" },
    dept: enumOf(...draw.some(WORDS, [5, 3, 1, 6][seed % 4])),
    wards: setOf(...draw.some(WORDS, 2)),
  };
  const revisions = [{ schema, authority: await Authority.create({ schema }) }];
  while (revisions.length < REVISIONS) {
    revisions.push(await drawRevision(draw, draw.below(2) ? revisions.at(-1) : draw.pick(revisions)));
  }
  const holders = [];
  for (const revision of revisions) holders.push(...(await drawHolders(draw, revision)));
  for (const holder of draw.some(holders, 4)) {
    const { transformKey, retrievalKey } = await holder.key.outsource();
    holder.halves = { retrievalKey, transformKey: await TransformKey.from(transformKey.toBytes()) };
  }

  const verdicts = [];
  for (const { authority, schema, clause } of revisions) {
    const publicKey = await AuthorityPublicKey.from(authority.publicKey.toText());
    for (let count = 0; count < FILES_EACH; count++) {
      const rule = drawRule(draw, schema, count % 3);
      const meets = (holder) => [rule, clause ?? rule].every((each) => evaluate(each, schema, holder) === true);
      const sealed = await seal({ publicKey }, rule.text).catch(
        (error) => void expect(error.message).toMatch(/^Nobody can meet/),
      );
      for (const holder of holders) {
        const about = JSON.stringify({ policy: rule.text, clause: clause?.text, schema, holder });
        const opened = sealed
          ? await (holder.halves ? opensInHalves(holder.halves, sealed) : opens(holder.key, sealed))
          : false;
        expect(opened, about).toBe(meets(holder));
        verdicts.push(opened);
      }
    }
  }
  // A history in which nobody opens anything, or everybody everything, would show little.
  const share = verdicts.filter(Boolean).length / verdicts.length;
  expect(share).toBeGreaterThan(0.05);
  expect(share).toBeLessThan(0.8);
});

async function opensInHalves({ transformKey, retrievalKey }, sealed) {
  const short = await transform(transformKey, sealed).catch((error) => void expect(error.code).toBe("NOT_SATISFIED"));
  return short !== undefined && opens(retrievalKey, short);
}
