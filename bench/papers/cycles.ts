import type { Published } from "../case.js";
import { formatValue } from "../tables.js";

/** A paper's count of cycles, and the time that they take at its clock rate. */
export function inCycles(count: number, gigahertz: number, unit: "cycles" | "kcycles" = "cycles"): Published {
  const value = (unit === "kcycles" ? 1000 * count : count) / (gigahertz * 1e6);
  return { value, printed: `${count.toLocaleString("en")} ${unit} = ${formatValue(value, "ms")}` };
}
