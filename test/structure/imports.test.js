// Imports run one way, as docs/architecture.md draws them, and never in a circle. Imports of types count too.

import { isBuiltin } from "node:module";
import { expect, test } from "vitest";
import { importsOf } from "../support/imports.js";
import { workingFiles } from "../support/programs.js";

const CORE = ["engine", "policy"];
const LOGIN = [...CORE, "credentials", "channel", "login"];

/** The other folders of ts/ that each may import. */
const MAY_IMPORT = {
  engine: [],
  policy: ["engine"],
  channel: ["engine"],
  credentials: CORE,
  hazmat: [...CORE, "credentials"],
  abe: CORE,
  login: LOGIN,
  store: [...LOGIN, "abe"],
  wallet: [...LOGIN, "store", "index.ts"],
  server: [...LOGIN, "abe"],
  cli: [...LOGIN, "abe", "store", "server", "index.ts"],
  "index.ts": LOGIN,
};

const sourcesIn = (folder) => workingFiles(folder).filter((file) => /\.(ts|mjs)$/.test(file));
const graph = new Map(["ts", "bench", "demo", "scripts"].flatMap(sourcesIn).map((file) => [file, importsOf(file)]));

/** The imports that `isWrong` picks out, among those of the files whose paths match `files`. */
function wrongImports(files, isWrong) {
  const chosen = [...graph].filter(([file]) => files.test(file));
  expect(chosen).not.toEqual([]);
  return chosen.flatMap(([file, paths]) =>
    paths.filter((path) => isWrong(path, file)).map((path) => `${file} → ${path}`),
  );
}

function circlesIn(graph) {
  const [circles, finished] = [[], new Set()];
  function visit(file, trail) {
    if (trail.includes(file)) return circles.push([...trail.slice(trail.indexOf(file)), file].join(" → "));
    if (finished.has(file)) return;
    for (const next of graph.get(file) ?? []) visit(next, [...trail, file]);
    finished.add(file);
  }
  for (const file of graph.keys()) visit(file, []);
  return circles;
}

test("the search finds a circle, and reads imports of values, of types and on demand", () => {
  expect(circlesIn(new Map(Object.entries({ a: ["b", "d"], b: ["c", "d"], c: ["b"] })))).toEqual(["b → c → b"]);
  expect(graph.get("bench/mcl.ts")).toEqual(expect.arrayContaining(["bench/case.ts", "mcl-wasm"]));
  expect(graph.get("bench/case.ts")).toContain("bench/remote.ts");
});

test("no files import each other in a circle", () => {
  expect(circlesIn(graph)).toEqual([]);
});

test("each folder of ts/ imports only those below it", () => {
  const isWrong = (path, file) => {
    const [from, to] = [file, path].map((each) => each.split("/")[1]);
    return path.startsWith("ts/") && from !== to && !MAY_IMPORT[from]?.includes(to);
  };
  expect(wrongImports(/^ts\//, isWrong)).toEqual([]);
});

test("the login server and the proxy do not import each other", () => {
  expect(wrongImports(/^ts\/server\/login\//, (path) => path.startsWith("ts/server/proxy/"))).toEqual([]);
  expect(wrongImports(/^ts\/server\/proxy\//, (path) => path.startsWith("ts/server/login/"))).toEqual([]);
});

test("only the server, the command line, abke/jest and one socket import Node's modules or ws", () => {
  const forPages = /^ts\/(?!server\/|cli\/|channel\/node-socket\.ts|jest\.ts)/;
  expect(wrongImports(forPages, (path) => isBuiltin(path) || path === "ws")).toEqual([]);
});

test("only the engine imports generated code, apart from the tables made from registry.json", () => {
  const isGenerated = (path) => /\/generated\/(?!registry\.|families\.)/.test(path);
  expect(wrongImports(/^ts\/(?!engine\/)/, isGenerated)).toEqual([]);
});

test("the channel never reaches the code that loads WebAssembly", () => {
  const reached = new Set(sourcesIn("ts/channel"));
  for (const file of reached) for (const path of graph.get(file) ?? []) reached.add(path);
  expect(
    [...reached].filter((path) => /generated\/(?!registry\.)|engine\/(modules|instance|runner)\./.test(path)),
  ).toEqual([]);
});

test("the demo and the benchmarks import the package by its public names", () => {
  expect(wrongImports(/^(demo|bench)\//, (path) => /^(ts|dist)\//.test(path))).toEqual([]);
});
