/** What a policy says, for the editor and for the record of visits. */

import { createHash } from "node:crypto";
import { AbkeError, describePolicy, type IssuerPublicKey, type PolicyTree } from "abke";
import { MAX_POLICY_LENGTH, type Verdict } from "../club/rooms.js";
import { SCHEMAS } from "../town-hall/people.js";
import { Refusal } from "./errors.js";

const FIELDS = Object.values(SCHEMAS).flatMap(Object.keys);

/** A bare word on the right of an operator is a field too, if a schema has one of that name. */
export function fieldsOf(tree: PolicyTree): string[] {
  const named = new Set<string>();
  JSON.stringify(tree, (_key, node) => {
    if (node?.type === "field" || node?.type === "word") named.add(node.name ?? node.value);
    return node;
  });
  return FIELDS.filter((field) => named.has(field));
}

function digest(node: unknown): string {
  const text = JSON.stringify(node, (key, value) => {
    if (key === "issuer") return undefined;
    if (value?.type === "word" && !FIELDS.includes(value.value)) return { ...value, type: "text" };
    if (value?.operator === "in") return { ...value, right: value.right.map(digest).sort() };
    return ["and", "or", "threshold"].includes(value?.type) ? { ...value, of: value.of.map(digest).sort() } : value;
  });
  return createHash("sha256").update(text).digest("hex");
}

/** One key for every way to space, quote or order a rule, and on every day, so that one rule is one room. */
export async function roomKey(policy: string): Promise<string> {
  return digest((await describePolicy(policy)).tree);
}

export async function judge(text: unknown, key: IssuerPublicKey): Promise<Verdict> {
  if (typeof text !== "string" || text.length > MAX_POLICY_LENGTH) {
    throw new Refusal(400, `A rule has at most ${MAX_POLICY_LENGTH} characters.`);
  }
  if (!text.trim()) throw new Refusal(400, "Write a rule, or choose an example.");
  try {
    await key.cost(text);
    const { summary, tree } = await describePolicy(text);
    return { summary, fields: fieldsOf(tree) };
  } catch (error) {
    if (!(error instanceof AbkeError) || error.code === "INTERNAL") throw error;
    const { code, message, line, column } = error;
    return { fault: { code, message, line, column } };
  }
}
