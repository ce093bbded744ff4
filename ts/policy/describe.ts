import { invalidArgument } from "../engine/errors.js";
import { type Outline, POLICY } from "../engine/operations/policy.js";
import { checkOptions } from "../engine/options.js";
import { here } from "../engine/runner.js";
import { sentencesOf } from "./sentences.js";
import { type PolicyTree, treeOf } from "./tree.js";

/**
 * A policy in forms that suit a dialog. The words are English, and hold the policy's own text, so show them as text.
 *
 * @example
 * const { summary }: PolicyDescription = await describePolicy("born <= today - 18 years");
 */
export interface PolicyDescription {
  /** The conditions as data, for a dialog in another language or form. */
  tree: PolicyTree;
  /** One sentence for each part that must hold, such as "You are at least 18." */
  sentences: string[];
  /** All of it in one phrase, such as "that you are at least 18, and live in Germany or France". */
  summary: string;
}

/**
 * The options of {@link describePolicy}.
 *
 * @example
 * await describePolicy("born <= 2012-01-01", { now: new Date("2030-01-01") });
 */
export interface DescribeOptions {
  /** The moment at which a birth date is read as an age. By default, the present. */
  now?: Date | undefined;
}

function withoutIssuer(key: string, value: unknown): unknown {
  return key === "issuer" ? undefined : value;
}

/** The words are made when they are first read, since Chromium takes 20 ms or more to name its first country or date. */
export function describeOutline(outline: Outline, now = new Date()): PolicyDescription {
  const tree = treeOf(outline);
  const issuers = new Set(outline.flatMap(([kind, text]) => (kind === "issuer" ? [text] : [])));
  // A policy that names one issuer reads better without it after every field.
  const worded = issuers.size === 1 ? JSON.parse(JSON.stringify(tree, withoutIssuer)) : tree;
  let words: ReturnType<typeof sentencesOf> | undefined;
  return {
    tree,
    get sentences() {
      words ??= sentencesOf(worded, now);
      return words.sentences;
    },
    get summary() {
      words ??= sentencesOf(worded, now);
      return words.summary;
    },
  };
}

/**
 * Reads a policy with no schema, and gives its tree and its plain sentences. A login's `approve` is given the same.
 *
 * @example
 * const { summary } = await describePolicy("born <= today - 18 years and country in (DE, FR)");
 * // "that you are at least 18, and live in Germany or France"
 * @throws `POLICY_SYNTAX`, `POLICY_INVALID`, `LIMIT_EXCEEDED` or `INVALID_ARGUMENT`
 */
export async function describePolicy(text: string, options?: DescribeOptions): Promise<PolicyDescription> {
  if (typeof text !== "string") throw invalidArgument("A policy must be a string");
  const { now } = checkOptions(options, "describePolicy", ["now"]);
  if (now !== undefined && !Number.isFinite(now?.getTime?.())) throw invalidArgument("now must be a valid Date");
  return { ...describeOutline(await here.call(POLICY.outline, { text }), now) };
}
