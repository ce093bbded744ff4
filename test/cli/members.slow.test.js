import { beforeAll, expect, test } from "vitest";
import { workspace } from "./support.js";

const { abke, fails, listen, write, mode } = workspace();
const json = async (line) => JSON.parse((await abke(`${line} --json`)).stdout.split("\n")[0]);
const ISSUE = "issuer issue -k gov.key --ledger ledger --holder-secret jo.secret jo.json";
const REVOKE = "issuer revoke -k gov.key";

beforeAll(async () => {
  write("gov.json", '{ "adult": "flag" }');
  write("jo.json", '{ "adult": true }');
  await abke("issuer create -o gov --schema gov.json --pseudonyms --revocable");
  await abke("secret create -o jo.secret");
});

test("a lost credential is revoked, and its renewal has the same pseudonym as any other of that secret", async () => {
  const [, lost] = /revocation id is (\d+)/.exec((await abke(`${ISSUE} -o lost.cred`)).stderr);
  for (const name of ["new", "spare"]) await abke(`${ISSUE} -o ${name}.cred`);
  expect(await json("inspect lost.cred")).toMatchObject({ pseudonyms: true, revocationId: Number(lost) });
  expect(await json("inspect gov.pub")).toMatchObject({ pseudonyms: true, revocable: true });
  expect([await json("inspect jo.secret"), mode("jo.secret")]).toEqual([{ kind: "HolderSecret" }, 0o600]);

  await abke(`${REVOKE} -o gov.revoked ${lost}`);
  const { url } = await listen('serve -r gov.pub -p adult --revocations gov.revoked --pseudonym --topic "poll 7"');
  const login = `login --yes --wait 0 ${url}`;
  await fails(`${login} -k lost.cred --pseudonyms`, 3, /revoked/);
  await fails(`${login} -k new.cred`, 3, /pass --pseudonyms/);
  const { pseudonym } = await json(`${login} -k new.cred --pseudonyms`);
  expect(pseudonym).toMatchObject({ topic: "poll 7", issuer: "gov", value: expect.stringMatching(/^[0-9a-f]{64}$/) });
  expect((await abke(`${login} -k spare.cred --pseudonyms`)).stderr).toContain(`knows you as ${pseudonym.value}`);
});

test("a list is added to in place, and is not replaced by accident", async () => {
  write("ids.txt", Buffer.from("\ufeff 9\r\n\r\n16777215\r\n", "utf16le"));
  await abke(`${REVOKE} -o list --ids ids.txt 5`);
  await fails(`${REVOKE} -o list -f 7`, 2, /--keep/);
  const { ids, madeAt, lapsesAt } = await json(`${REVOKE} -o list -f --keep list --valid-for 60 7`);
  expect([ids, Date.parse(lapsesAt) - Date.parse(madeAt)]).toEqual([[5, 7, 9, 16777215], 60_000]);
  expect((await abke("inspect list")).stdout).toMatch(/ids +5 7 9 16777215\n/);
  expect((await json(`${REVOKE} -o list -f --afresh`)).ids).toEqual([]);
});

test("slips are named", async () => {
  await abke("issuer create -o other --schema gov.json --revocable");
  await abke("issuer revoke -k other.key -o other.revoked");
  write("commas.txt", "5\n1,234\n");
  const refusals = [
    ["issuer create -o ibe --schema gov.json --pseudonyms --scheme ibe", 2, /"elh"/],
    ["issuer issue -k gov.key --ledger ledger -o x jo.json", 2, /--holder-secret/],
    ["issuer issue -k other.key -o x jo.json", 2, /--ledger/],
    [`${REVOKE} -o x --ids commas.txt`, 2, /commas.txt: line 2/],
    [`${REVOKE} -o x 16777216`, 2, /Id 1/],
    [`${REVOKE} -o x --keep other.revoked`, 3, /another issuer key/],
    ["serve -r gov.pub -p adult --port 0", 2, /--revocations/],
    ["serve -r gov.pub -p adult --port 0 --revocations other.revoked", 3, /none of the keys/],
    ["serve -r gov.pub -p adult --port 0 --topic poll", 2, /need --pseudonym/],
  ];
  for (const [line, status, pattern] of refusals) await fails(line, status, pattern);
});
