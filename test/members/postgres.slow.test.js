// The manual's ledger, word for word, against a PostgreSQL that this file starts. It listens on a private socket only.

import { execFileSync } from "node:child_process";
import { chownSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Issuer } from "abke";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { expectFailure } from "../login/support.js";
import { root, run } from "../support/programs.js";
import { lacks, locate } from "../support/requirements.js";
import { apply, enrol, makeIssuer, makeSecrets, outcomes } from "./support.js";

const manual = readFileSync(join(root, "docs/login.md"), "utf8");
const [, tables, code] = /With PostgreSQL.*?```sql\n(.*?)```.*?```js\n(.*?)```/s.exec(manual);
const openAsTheManualSays = new (async () => {}).constructor(
  "Issuer",
  "keyText",
  "pool",
  `${code}; return { issuer, ledger };`,
);

describe.skipIf(lacks("postgres"))("the manual's ledger on PostgreSQL", () => {
  let folder;
  let account;
  let machines;
  const pools = [];

  const tool = (name, ...args) =>
    run(join(locate("postgres"), name), ["-D", join(folder, "data"), ...args], { ...account, cwd: folder });
  const start = () =>
    tool("pg_ctl", "start", "-l", "log", "-o", `-c listen_addresses='' -c fsync=off -p 5432 -k '${folder}'`);
  const stop = () => tool("pg_ctl", "stop", "-m", "fast");

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "abke-pg-"));
    // PostgreSQL refuses to run as root.
    if (process.getuid() === 0) {
      const [uid, gid] = ["-u", "-g"].map((which) => Number(execFileSync("id", [which, "nobody"])));
      account = { uid, gid };
      chownSync(folder, uid, gid);
    }
    await tool("initdb", "--no-sync", "--no-locale", "--auth=trust", "--username=abke");
    await start();
    const keyText = (await makeIssuer()).toText();
    for (let machine = 0; machine < 2; machine++) {
      pools.push(new pg.Pool({ host: folder, port: 5432, user: "abke", database: "postgres" }).on("error", () => {}));
    }
    await pools[0].query(tables);
    machines = await Promise.all(pools.map((pool) => openAsTheManualSays(Issuer, keyText, pool)));
  }, 120_000);

  afterAll(async () => {
    await Promise.all(pools.map((pool) => pool.end()));
    await stop().finally(() => rmSync(folder, { recursive: true }));
  });

  test("gives every rival the first value, and one of them the claim", async () => {
    const hex = (number) => String(number).padStart(64, "0");
    for (let id = 0; id < 10; id++) {
      const rivals = Array.from({ length: 8 }, (_, rival) => machines[rival % 2].ledger);
      expect(new Set(await Promise.all(rivals.map((ledger, value) => ledger.bind(hex(id), hex(value))))).size).toBe(1);
      expect((await Promise.all(rivals.map((ledger) => ledger.claim(hex(id))))).filter(Boolean)).toEqual([true]);
    }
  });

  test("lets one of a subject's racing enrolments through", async () => {
    const issuers = [0, 1, 0, 1].map((machine) => machines[machine].issuer);
    const pending = await Promise.all((await makeSecrets(4)).map((secret) => apply(issuers[0], "ann", secret)));
    const results = await outcomes(pending.map(({ request }, index) => issuers[index].complete(request)));
    expect(results.sort()).toEqual([...Array(3).fill("INVALID_ARGUMENT"), "ok"]);
  });

  test("issues nothing while it is down, takes the same request afterwards, and remembers", async () => {
    const [{ issuer }, { issuer: elsewhere }] = machines;
    const [jo, second] = await makeSecrets(2);
    await enrol(issuer, "jo", jo);
    const renewal = await apply(issuer, "jo", jo);
    await stop();
    await expectFailure(issuer.complete(renewal.request), "CONNECTION", "nothing was issued").finally(start);
    expect((await renewal.finish((await elsewhere.complete(renewal.request)).response)).pseudonyms).toBe(true);
    await expectFailure(enrol(elsewhere, "jo", second), "INVALID_ARGUMENT", "already enrolled");
  });
});
