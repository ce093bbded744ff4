// Every name that a program written against the last release can use is still there.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { declaredExports, entryPoints } from "../support/declarations.js";
import { node } from "../support/programs.js";
import { describeWithRelease, release, today } from "./support.js";

/** Checks that today's build has each name that `list` finds in the release, among them `example`. */
async function expectNoneLost(list, example) {
  const [released, current] = await Promise.all([list(release), list(today)]);
  expect(released).toContain(example);
  expect(released.filter((name) => !current.includes(name))).toEqual([]);
}

/** The members of an object, a class or a function, with the inherited ones and the type of each. */
function membersOf(label, value) {
  const members = [];
  for (let owner = value; ![null, Object.prototype, Function.prototype].includes(owner); ) {
    for (const [name, { value, get }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      members.push(`${label}.${name}${!get && typeof value === "function" ? "()" : ""}`);
    }
    owner = Object.getPrototypeOf(owner);
  }
  return members;
}

async function exportsAndMethods({ folder }) {
  const names = [];
  for (const { name: entry, file } of entryPoints(folder)) {
    names.push(...declaredExports(file).map(({ name }) => `${entry} declares ${name}`));
    for (const [name, value] of Object.entries(await import(pathToFileURL(file).href))) {
      names.push(
        ...membersOf(`${entry} ${name}`, value),
        ...membersOf(`${entry} new ${name}`, value.prototype ?? null),
      );
    }
  }
  return names;
}

/** The members of what calls return, where the class is not exported. */
async function membersOfResults(build) {
  const issuer = await build.Issuer.create({ name: "gov", schema: { member: "flag" } });
  const options = { credentials: [await issuer.issue(["member"])], approve: () => true };
  const results = { pending: await build.Credential.request(issuer.publicKey, await issuer.offer(["member"])) };
  results.server = await build.createServer({
    issuers: [issuer.publicKey],
    policy: "member",
    port: 0,
    workers: 0,
    onSession(session) {
      results.serverSession = session;
      return session.send("welcome");
    },
  });
  results.ready = await build.prepareLogin({ credentials: options.credentials });
  results.session = await build.connect(results.server.url, options);
  await results.session.receive();
  results.metrics = results.server.metrics();
  results.proxy = await build.createProxy({ port: 0, workers: 0 });
  results.curve = await build.loadCurve();
  for (const part of ["signatures", "elh", "ibe", "garbling"]) results[part] = results.curve[part];

  const members = Object.entries(results).flatMap(([label, result]) => membersOf(label, result));
  await Promise.all([results.ready.discard(), results.session.close(), results.server.close(), results.proxy.close()]);
  return members;
}

/** Each command with each of its flags, as its help lists them. */
async function commandsAndFlags({ folder }, words = []) {
  const { stdout } = await node([join(folder, "dist/cli/main.js"), ...words, "--help"]);
  const flags = stdout.match(/(?<=^ {2}(?:-\w, )?)--?\w[\w-]*/gm) ?? [];
  const names = flags.map((flag) => [...words, flag].join(" "));
  if (!/^Usage: .*\[command\]/.test(stdout)) return names;
  const listed = stdout.split("Start here:")[0].match(/(?<=^ {2})(?!help|abke|echo)[a-z][\w-]*/gm);
  for (const command of listed) names.push(...(await commandsAndFlags({ folder }, [...words, command])));
  return names;
}

function errorCodes({ folder }) {
  const [, union] = /type ErrorCode =([^;]+);/.exec(readFileSync(join(folder, "dist/engine/errors.d.ts"), "utf8"));
  return union.match(/\w+/g);
}

describeWithRelease("today's build has the release's", () => {
  test("exports, types and methods", () => expectNoneLost(exportsAndMethods, "abke new Credential.delegate()"));
  test("members of sessions, servers and curves", () => expectNoneLost(membersOfResults, "session.exportKey()"));
  test("error codes", () => expectNoneLost(errorCodes, "NOT_SATISFIED"));
  test("commands and flags", () => expectNoneLost(commandsAndFlags, "authority create --force"));
});
