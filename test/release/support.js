// The last release beside today's build. With no release to be had, each test that uses them is skipped.

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe } from "vitest";
import { entryPoints } from "../support/declarations.js";
import { root, run } from "../support/programs.js";
import { lacks, locate } from "../support/requirements.js";

/** Each has the `folder` of its package, and all that its entry points export. */
export const release = {};
export const today = {};

async function load(folder) {
  const modules = await Promise.all(entryPoints(folder).map(({ file }) => import(pathToFileURL(file).href)));
  // `abke/wallet` has a `connect` too, and the first entry point's is the one that is meant.
  return Object.assign({ folder }, ...modules.reverse());
}

async function unpackRelease() {
  const tarball = process.env.ABKE_RELEASE ?? (await run(locate("release"), [], { timeout: 0 })).stdout.trim();
  // Inside the checkout, the release finds its dependencies in node_modules.
  mkdirSync(join(root, "build"), { recursive: true });
  const folder = mkdtempSync(join(root, "build", "release-"));
  await run("tar", ["-xzf", tarball, "-C", folder, "--strip-components=1"]);
  return folder;
}

// Loading a test file has no time limit, which matters if the release is still to be packed: that compiles it.
if (!lacks("release")) {
  Object.assign(release, await load(await unpackRelease()));
  Object.assign(today, await load(root));
}

afterAll(() => release.folder && rmSync(release.folder, { recursive: true }));

export const describeWithRelease = describe.skipIf(lacks("release"));

/** Runs `body` with the release as its first argument and today's build as its second, then the other way round. */
export function describeBothWays(title, body) {
  const named = (first, second) => title.replace("FIRST", first).replace("SECOND", second);
  describeWithRelease(named("the release", "today's build"), () => body(release, today));
  describeWithRelease(named("today's build", "the release"), () => body(today, release));
}

/** An object's public data, with each key in it as its text, so that the objects of two builds can be compared. */
export function contentsOf(object) {
  const fields = Object.entries(object).map(([name, value]) => [name, value?.toText?.() ?? value]);
  return { ...Object.fromEntries(fields), bytes: Buffer.from(object.toBytes()).toString("hex"), text: object.toText() };
}
