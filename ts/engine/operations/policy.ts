/** The policy language alone. `rust/wasm/src/policy` is the other end. */

import { policyModules } from "../generated/families.js";
import { servedBy, table } from "./operation.js";

/** A policy with all that it needs to be read. */
export interface PolicySource {
  text: string;
  schema: object | undefined;
  circuits: object | undefined;
}

export interface Trial extends PolicySource {
  values: unknown;
  now: Date | string;
}

interface ExplanationData {
  satisfied: boolean;
  conditions: { text: string; holds: boolean; absent: boolean }[];
  missing: string[];
}

/** The parser's tree, with each node before its children. */
export type Outline = [kind: string, text: string, children: number][];

export const POLICY = table("policy", {
  outline: servedBy<{ text: string }, Outline>(policyModules),
  parse: servedBy<PolicySource, Omit<PolicySource, "circuits">>(policyModules),
  evaluate: servedBy<Trial, boolean>(policyModules),
  explain: servedBy<Trial, ExplanationData>(policyModules),
});
