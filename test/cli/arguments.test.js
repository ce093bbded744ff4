import { Authority, decrypt } from "abke/abe";
import { beforeAll, expect, test } from "vitest";
import { workspace } from "./support.js";

const { abke, fails, write, list } = workspace();
const ENCRYPT = "encrypt -r ward.pub -p nurse";
let authority;

beforeAll(async () => {
  authority = await Authority.create();
  write("ward.key", authority.toText());
  write("ward.pub", authority.publicKey.toText());
});

/** Each command that does something, with the options of its help that take one value. */
async function* singleOptions(command = "") {
  const { stdout } = await abke(`${command} --help`);
  if (/^Usage:.*\[command]/.test(stdout)) {
    const names = new Set(Array.from(stdout.matchAll(/^ {2}(?!abke|echo|help)([a-z]+) /gm), ([, name]) => name));
    for (const name of names) yield* singleOptions(`${command} ${name}`);
  }
  for (const entry of stdout.split(/\n {2}(?=-)/)) {
    const [, flag] = /^(?:-\w, )?(--[\w-]+) </.exec(entry) ?? [];
    if (flag && !/repeat/.test(entry)) yield [command, flag, /choices:\s+"([^"]+)"/.exec(entry)?.[1] ?? "1"];
  }
}

test("every option that takes one value refuses a second", async () => {
  const tried = [];
  for await (const [command, flag, value] of singleOptions()) {
    await fails(`${command} ${flag} ${value} ${flag}=${value}`, 2, new RegExp(`${flag} only once`));
    tried.push(`${command} ${flag}`.trim());
  }
  expect(tried).toEqual(expect.arrayContaining(["encrypt --output", "issuer create --curve", "proxy --port"]));
  await fails(`${ENCRYPT} -o a -o b`, 2, /only once/);
  expect(list()).toEqual(["ward.key", "ward.pub"]);
});

test("an option is not taken for a missing value, nor a value for an option", async () => {
  await fails(`${ENCRYPT} --aad -f`, 2, /--aad has no value/);
  await fails(`${ENCRYPT} -o --force`, 2, /--output has no value/);
  for (const [given, aad] of [
    ["--aad=--json", "--json"],
    ["--aad -V", "-V"],
  ]) {
    const { bytes } = await abke(`${ENCRYPT} ${given}`, { input: "hi" });
    expect(String(Buffer.from(await decrypt(authority, bytes, { aad })))).toBe("hi");
  }
});

test("an option for a proxy is not dropped in silence when there is none", async () => {
  write("token", "s3cret");
  const { bytes: input } = await abke(ENCRYPT, { input: "hi" });
  for (const option of ["--timeout 5", "--token-file token"]) {
    const { stdout, stderr } = await abke(`decrypt -k ward.key ${option}`, { input });
    expect([stdout, stderr]).toEqual(["hi", expect.stringMatching(/^abke: warning: .*without --proxy\n$/)]);
  }
  await fails("decrypt -k ward.key --fetch 7.abe", 2, /--proxy/);
});

const DIRECT = "unset npm_config_user_agent";

test("an argument that is not UTF-8 is refused, also once npx has replaced its bytes", async () => {
  await fails(`${ENCRYPT} --aad`, 2, /Argument 7 is not UTF-8/, { before: DIRECT, after: `"$(printf 'caf\\351')"` });
  await fails("decrypt -k ward.key --aad caf\ufffd", 2, /not UTF-8/, { before: "export npm_config_user_agent=npm" });
});

test.runIf(process.platform === "linux")("a U+FFFD that was typed is text like any other", async () => {
  const { bytes } = await abke(`${ENCRYPT} --aad caf\ufffd`, { before: DIRECT, input: "hi" });
  expect(String(Buffer.from(await decrypt(authority, bytes, { aad: "caf\ufffd" })))).toBe("hi");
});
