import { Authority } from "abke/abe";
import { beforeAll, expect, test } from "vitest";
import { workspace } from "./support.js";

const { abke, fails, run, write } = workspace();
const schema = { nurse: "flag", clearance: { type: "uint", bits: 3 } };
const POLICY = "nurse and clearance >= 3";
let publicKey;

beforeAll(async () => {
  ({ publicKey } = await Authority.create({ schema }));
  write("ward.pub", publicKey.toText());
  write("ward.json", JSON.stringify(schema));
  write("jo.json", '{ "nurse": true, "clearance": 4 }');
  write("al.json", '{ "nurse": true, "clearance": 1 }');
});

test("it gives the canonical text, the cost and who would pass", async () => {
  const line = 'policy check -r ward.pub "nurse && clearance>=3" jo.json al.json';
  expect(JSON.parse((await abke(`${line} --json`)).stdout)).toEqual({
    policy: POLICY,
    encryption: await publicKey.cost(POLICY),
    holders: [
      { file: "jo.json", passes: true, missing: [] },
      { file: "al.json", passes: false, missing: ["clearance >= 3"] },
    ],
  });
  expect((await abke(line)).stdout).toMatch(/jo.json +passes\nal.json +fails; not met: clearance >= 3\n$/);
});

test("with a schema it answers for both uses", async () => {
  const { stdout } = await abke('policy check --schema ward.json -p "clearance * clearance > 9" jo.json');
  expect(stdout).toMatch(/encryption +not possible.*\nlogin +\d+ input bits, \d+ AND gates\njo.json +passes/);
});

test("a caret points at the fault", async () => {
  write("typo.txt", "\ufeffnurse and\r\n\t(clearance > 1 or nures)\r\n");
  const { status, stderr } = await run("policy check -r ward.pub -P typo.txt");
  const [message, excerpt, caret] = stderr.split("\n");
  expect([status, excerpt.slice(caret.indexOf("^"))]).toEqual([2, "nures)"]);
  expect(message).toMatch(/line 2.*nurse/);
});

test("bad values name their file", async () => {
  write("bad.json", '{ "clearance": 8 }');
  await fails("policy check -r ward.pub nurse bad.json", 2, /bad.json: .*clearance/);
});
