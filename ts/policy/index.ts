export { type DescribeOptions, describePolicy, type PolicyDescription } from "./describe.js";
export { type EvaluateOptions, type ParseOptions, Policy } from "./policy.js";
export { type PolicyValue, policy } from "./template.js";
export type { PolicyTerm, PolicyTree } from "./tree.js";
export type {
  Circuits,
  Condition,
  Coordinates,
  Explanation,
  FieldName,
  FieldType,
  FlagName,
  Schema,
  Value,
  Values,
} from "./types.js";
