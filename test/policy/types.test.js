import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

test("the types of values follow a literal schema", () => {
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --target es2022".split(" ");
  const command = [path("../../node_modules/typescript/bin/tsc"), ...flags, path("types.ts")];
  const { status, stdout } = spawnSync(process.execPath, command, { encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
