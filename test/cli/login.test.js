import { IssuerPublicKey } from "abke";
import { createServer } from "abke/server";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { noise, same } from "../support/streams.js";
import { hasTerminal, workspace } from "./support.js";

const { abke, fails, start, listen, write, read, mode } = workspace();
const ADULT = "born <= today - 18 years";

beforeAll(async () => {
  write("gov.json", '{ "born": "date", "level": { "type": "uint", "bits": 2 } }');
  write("jo.json", '{ "born": "1990-04-01", "level": 3 }');
  await abke("issuer create -o gov --schema gov.json");
  await abke("issuer issue -k gov.key -o jo.cred --expires 2150-12-31 jo.json");
});

async function serverWith(onSession) {
  const issuers = [await IssuerPublicKey.from(read("gov.pub"))];
  const server = await createServer({ issuers, policy: ADULT, port: 0, workers: 0, onSession });
  onTestFinished(() => server.close());
  return server.url;
}

test("a credential is private, and inspect shows what it certifies", async () => {
  expect(["gov.key", "jo.cred"].map(mode)).toEqual([0o600, 0o600]);
  await abke("delegate -k jo.cred -o age.cred born");
  const facts = JSON.parse((await abke("inspect --json age.cred")).stdout);
  expect(facts).toMatchObject({ kind: "Credential", issuer: "gov", expires: "2150-12-31" });
  expect(facts.values).toEqual({ born: "1990-04-01" });
});

test("serve echoes to those who pass, and login can pin it", async () => {
  await abke("identity create -o chat");
  await abke("identity create -o other");
  await abke("issuer issue -k gov.key -o kid.cred", { input: '{ "born": "2190-01-01", "level": 0 }' });
  const { url, child, done } = await listen(`serve -r gov.pub -p "${ADULT}" --identity chat.key`);

  const input = noise(300_000);
  expect(
    same(
      (await abke(`login -k jo.cred --yes --server-key chat.pub --wait 2 ${url}`, { input, spawned: true })).bytes,
      input,
    ),
  ).toBe(true);
  await fails(`login -k kid.cred --yes ${url}`, 3, /born/);
  await fails(`login -k jo.cred --yes --server-key other.pub ${url}`, 5, /server/);
  child.kill("SIGTERM");
  const { status, stderr } = await done;
  expect([status, stderr.match(/A visitor showed/g).length]).toEqual([0, 1]);
  await fails(`login -k jo.cred --yes ${url}`, 5, /./);
});

test("a link is issued once, and a circuit file is read as Windows saves it", async () => {
  write("link.json", '{ "federation": "eu", "subject": "jo", "epoch": "1" }');
  const linking = "issuer issue -k gov.key --link link.json jo.json";
  await fails(`${linking} -o linked.cred`, 2, /--ledger/);
  await fails(`${linking} --ledger ledger -o jo.cred`, 1, /exists/);
  await abke(`${linking} --ledger ledger -o linked.cred`);
  const unlinked = await abke("issuer issue -k gov.key --ledger ledger -o unlinked.cred jo.json");
  expect(unlinked.stderr).toMatch(/warning: --ledger has no effect without --link/);
  await fails(`${linking} --ledger ledger -o again.cred`, 2, /already/);

  write("both.txt", Buffer.from("\ufeff1 3\r\n1 2\r\n1 1\r\n\r\n2 1 0 1 2 AND\r\n", "utf16le"));
  const { url } = await listen('serve -r gov.pub -p "both(level) == 1" --circuit both=both.txt');
  await abke(`login -k linked.cred --yes --wait 0 --circuit both=both.txt ${url}`);
});

test("with no terminal it needs --yes, whatever the input says", async () => {
  const onSession = vi.fn();
  await fails(`login -k jo.cred ${await serverWith(onSession)}`, 2, /--yes/, { input: "y\n" });
  expect(onSession).not.toHaveBeenCalled();
});

test("--json gives a line for each event", async () => {
  const url = await serverWith(async (session) => {
    await session.send("hello");
    await session.send(Uint8Array.of(1, 2, 3));
    await session.close();
  });
  const { stdout } = await abke(`login -k jo.cred --yes --json --wait 60 ${url}`);
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { event: "login", issuers: ["gov"] },
    { event: "message", text: "hello" },
    { event: "message", base64: "AQID" },
  ]);
});

describe.runIf(hasTerminal)("on a terminal", () => {
  async function answer(typed, onSession) {
    const login = start(`login -k jo.cred ${await serverWith(onSession)}`, { terminal: true });
    await login.printed(/credential from gov.*born <= \d{4}.*Log in\? \[y\/N\]/s);
    login.child.stdin.write(typed);
    return login;
  }

  test("yes logs in, and the server's control characters are escaped", async () => {
    const { child, done, printed } = await answer("y\n", async (session) => {
      await session.send(`\x1b[2Jgot ${Buffer.from(await session.receive())}`);
      await session.close();
    });
    await printed(/Logged in/);
    child.stdin.write("hi\n");
    expect(await done).toMatchObject({ status: 0, stdout: expect.stringContaining("\\u001b[2Jgot hi") });
  });

  test.each(["\n", "yeah, no\n", "\x04"])("%j declines", async (typed) => {
    const onSession = vi.fn((session) => session.close());
    expect((await (await answer(typed, onSession)).done).status).toBe(3);
    expect(onSession).not.toHaveBeenCalled();
  });
});
