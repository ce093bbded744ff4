import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { lacks } from "../support/requirements.js";

const script = fileURLToPath(new URL("../../scripts/bench.mjs", import.meta.url));

const bench = (...args) =>
  spawnSync(process.execPath, [script, "--no-build", ...args], { encoding: "utf8", timeout: 110_000 });

test("a quick run measures a real login, and prints JSON alone", () => {
  const { status, stdout, stderr } = bench("--quick", "--json", "10 bits");
  expect(status, stderr).toBe(0);
  const [{ figures }] = JSON.parse(stdout).suites[0].rows;
  expect(figures["AND gates"].value).toBeGreaterThanOrEqual(1000);
  expect(figures["server sends"].value).toBeGreaterThan(16 * 1000);
  expect(figures["server CPU"].inP).toBeGreaterThan(0);
  expect(figures["client CPU"].cold).toBeGreaterThan(0);
});

test.skipIf(lacks("chromium"))("a page that logs in with IBE keeps to its budget", () => {
  const { status, stdout, stderr } = bench("--quick", "--json", "logs in with IBE");
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout).suites[0].rows[0].figures.gzipped.value).toBeLessThanOrEqual(350_000);
});

test("the papers' tables run on a curve that is only for encryption, and are written with their plots", () => {
  const folder = mkdtempSync(join(tmpdir(), "abke-bench-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const tables = ["squared-1", "squared-9", "zavattoni-2", "green"];
  const { status, stdout, stderr } = bench("--quick", "--curve", "bn382", "--out", folder, ...tables);
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/BN382 +[\d.]+ ms, [\d.]+ P \(paper: 266 kcycles = 0.0649 ms\)/);
  expect(stdout).toMatch(/ac17 OD, 1 attribute +[\d.]+ ms, [\d.]+ P \(paper: 907 kcycles = 0.221 ms\) +[\d.]+ ms/);
  expect(stdout).toMatch(/rw13 OK, 1 attribute +4 \(paper: 4\) +0 \(paper: 0\) +0 \(paper: 0\) +4 \(paper: 4\)/);
  expect(readdirSync(folder)).toEqual(expect.arrayContaining(["tables.md", "squared-9-bn382.1.svg"]));
  expect(readFileSync(join(folder, "green-8.1.svg"), "utf8")).toContain("<polyline");
});

test.each([
  [["nothing like it"], /No benchmark matches/],
  [["login", "nothing like it"], /No benchmark matches nothing like it/],
  [["login", "--curve", "bn446"], /only on bls12-381 and bn254/],
  [["--docs-from", "no-such-file.json"], /performance.md is unchanged/],
  [["--docs", "targets"], /whole run/],
  [["--docs", "--quick"], /cannot be used with/],
  [["--curve", "p256"], /bn254/],
])("%j is refused", (args, message) => {
  const { status, stderr } = bench(...args);
  expect(status).toBe(1);
  expect(stderr).toMatch(message);
});
