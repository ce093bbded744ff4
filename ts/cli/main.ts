#!/usr/bin/env node

import { report, run } from "./program.js";

const args = process.argv.slice(2);

/** Exits once the output has left, since an unread input or a cancelled request must not keep the process alive. */
function exit(code: number): void {
  process.exitCode = code;
  process.stdout.write("", () => process.stderr.write("", () => process.exit(code)));
}

// A failed write is reported through its callback. Without a listener, Node would throw the same error again.
process.stdout.on("error", () => {});
process.stderr.on("error", () => {});
process.on("uncaughtException", (error) => exit(report(error, args)));

run(args).then(exit);
