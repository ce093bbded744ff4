/** What the command line prints. Every line passes through `printable`, since names and policies come from strangers. */

import { EXIT, fileError } from "../failure.js";

/** What could move the cursor, start an escape sequence, end a line or reorder the text around it. */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

export function printable(text: string): string {
  return text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** `printable` for text that keeps its tabs and its lines. */
export function printableLines(text: string): string {
  return text.replace(/\r\n/g, "\n").replace(/[^\t\n]+/g, printable);
}

/** One line of JSON. A `bigint` keeps all of its digits. */
export function toJson(value: unknown): string {
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map(toJson).join(",")}]`;
  if (typeof value !== "object" || value === null) return printable(JSON.stringify(value ?? null));
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([name, member]) => `${toJson(name)}:${toJson(member)}`).join(",")}}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`;
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), 4);
  return `${(bytes / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB`;
}

/** Labels and values in two columns. */
export function table(rows: readonly (readonly [string, string])[]): string[] {
  const width = Math.max(...rows.map(([label]) => label.length));
  return rows.map(([label, value]) => `${label.padEnd(width)}  ${value}`.trimEnd());
}

/** Resolves once the data has left. If the reader has gone, as after `| head`, the process ends quietly. */
export function writeStdout(data: string | Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(data, (error?: NodeJS.ErrnoException | null) => {
      // Windows reports that as EOF.
      if (error?.code === "EPIPE" || error?.code === "EOF") process.exit(EXIT.brokenPipe);
      if (error) reject(fileError("write", "standard output", error));
      else resolve();
    });
  });
}

function joined(lines: readonly string[]): string {
  return lines.map((line) => `${printable(line)}\n`).join("");
}

/** A command's result. */
export function print(...lines: string[]): Promise<void> {
  return writeStdout(joined(lines));
}

/** Remarks about the work. They go to standard error, so that they stay out of the data. */
export function note(...lines: string[]): void {
  process.stderr.write(joined(lines));
}

export function warn({ json }: { json?: boolean }, message: string): void {
  note(json ? toJson({ warning: message }) : `abke: warning: ${message}`);
}

/** A result as JSON or as lines. */
export function show({ json }: { json?: boolean }, result: object, lines: readonly string[]): Promise<void> {
  return json ? print(toJson(result)) : writeStdout(joined(lines));
}
