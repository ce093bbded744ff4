/** All that is shown of one suite, in the terminal, in the written results and on the page. */

import { compareOrders } from "./order.js";
import type { SuiteResult } from "./results.js";
import { failures, goalTable, suiteTables, type Table } from "./tables.js";
import { termsIn } from "./terms.js";

export interface Presentation {
  tables: Table[];
  /** Sentences on the order of the schemes. */
  findings: string[];
  failures: string[];
  terms: [label: string, meaning: string][];
}

export function present(suite: SuiteResult): Presentation {
  const { table, findings } = compareOrders(suite);
  const tables = [...suiteTables(suite), goalTable([suite]), table].filter(({ length }) => length > 1);
  return { tables, findings, failures: failures(suite), terms: termsIn(tables.flat(2).join("\n")) };
}
