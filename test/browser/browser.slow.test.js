import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { Issuer } from "abke";
import { Authority, decrypt, encrypt } from "abke/abe";
import { createServer } from "abke/server";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { root } from "../support/programs.js";
import { STRICT_CSP, serveFolders } from "../support/site.js";

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

async function openPage(csp) {
  const site = await serveFolders({ "/": join(root, "test/browser"), "/abke": join(root, "dist") }, { csp });
  const page = await browser.newPage();
  onTestFinished(() => page.close().finally(site.close));
  await page.goto(site.pageFor("/page.js"));
  return page;
}

describe.each(["bls12-381", "bn254"])("files on %s", (curve) => {
  // More than two chunks.
  const content = new Uint8Array(randomBytes(150_000));

  test("one encrypted in Chromium opens in Node", async () => {
    const authority = await Authority.create({ curve });
    const page = await openPage();
    const sealed = await page.evaluate(
      async ([publicKey, content]) => {
        const stream = abke.encryptStream(await abke.AuthorityPublicKey.from(publicKey), "level >= 3", { aad: "7" });
        return new Uint8Array(await new Response(new Blob([content]).stream().pipeThrough(stream)).arrayBuffer());
      },
      [authority.publicKey.toText(), content],
    );
    const opened = await decrypt(await authority.issue({ level: 4 }), sealed, { aad: "7" });
    expect(Buffer.compare(opened, content)).toBe(0);
  });

  test("one encrypted in Node opens in Chromium, for the right key only", async () => {
    const authority = await Authority.create({ curve });
    const sealed = await encrypt(authority.publicKey, "level >= 3", content);
    const page = await openPage();
    const openAt = async (level) =>
      page.evaluate(
        async ([key, sealed]) => abke.decrypt(await abke.SecretKey.from(key), sealed).catch((error) => error.code),
        [(await authority.issue({ level })).toText(), sealed],
      );
    expect(Buffer.compare(await openAt(4), content)).toBe(0);
    expect(await openAt(2)).toBe("NOT_SATISFIED");
  });
});

describe("large jobs", () => {
  let server, credential, authority;

  beforeAll(async () => {
    const wide = { type: "uint", bits: 512 };
    const issuer = await Issuer.create({ name: "bank", schema: { assets: wide, debts: wide } });
    credential = (await issuer.issue({ assets: 2n ** 500n, debts: 7 })).toText();
    const onSession = (session) => session.send("welcome");
    server = await createServer({ issuers: [issuer.publicKey], policy: "assets > debts", port: 0, onSession });
    authority = await Authority.create();
  });
  afterAll(() => server?.close());

  async function largeLogin(page) {
    const { result, ...counts } = await page.evaluate(
      async ([url, stored]) => {
        const credentials = [await abke.Credential.from(stored)];
        return watch(async () => (await abke.connect(url, { credentials, approve: () => true })).receive());
      },
      [server.url, credential],
    );
    expect(result).toBe("welcome");
    return counts;
  }

  async function largeEncryption(page) {
    const policy = Array.from({ length: 1000 }, (_, ward) => `ward_${ward}`).join(" or ");
    const { result, ...counts } = await page.evaluate(
      async ([stored, policy]) => {
        const publicKey = await abke.AuthorityPublicKey.from(stored);
        return watch(() => abke.encrypt(publicKey, policy, "a record"));
      },
      [authority.publicKey.toText(), policy],
    );
    expect(new TextDecoder().decode(await decrypt(await authority.issue(["ward_999"]), result))).toBe("a record");
    return counts;
  }

  describe.each([
    ["a login", largeLogin],
    ["an encryption", largeEncryption],
  ])("%s", (_name, job) => {
    test("goes to a worker, with no special headers", async () => {
      const page = await openPage();
      const { workerAnswers, slices } = await job(page);
      expect(await page.evaluate(() => crossOriginIsolated)).toBe(false);
      expect(workerAnswers).toBeGreaterThan(0);
      expect(slices).toBe(0);
    });

    test("runs in slices, with timers firing between them, where a CSP blocks the worker", async () => {
      const { workerAnswers, timerTurns } = await job(await openPage(STRICT_CSP));
      expect(workerAnswers).toBe(0);
      expect(timerTurns).toBeGreaterThanOrEqual(3);
    });
  });
});
