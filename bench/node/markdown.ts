import type { Table } from "../tables.js";

/** Text that no renderer takes for emphasis, a tag or the end of a cell. */
export const plain = (text: string): string => text.replace(/[*|<]/g, "\\$&");

/** The cells are Markdown already. */
export function markdownTable([header = [], ...rows]: Table): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  return [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n");
}
