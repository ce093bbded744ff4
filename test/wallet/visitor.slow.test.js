// The wallet as a visitor uses it, with honest sites and bad luck.

import { readFileSync } from "node:fs";
import { ServerIdentity } from "abke";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { lockQuickly } from "../support/locked.js";
import {
  ADULT,
  button,
  closeAfter,
  createIssuer,
  newVisitor,
  press,
  recordsIn,
  startWorld,
  textOf,
} from "./support.js";

const PASSPHRASE = "four unrelated words here";
const WITH_PSEUDONYM = { pseudonyms: true };

let browser, world, gov, shop, jo, account;

beforeAll(async () => {
  [browser, world, gov] = await Promise.all([launchBrowser(), startWorld(), createIssuer()]);
  shop = await world.serve("shop", gov, { pseudonym: true });
  jo = await newVisitor(browser, world, { viewport: { width: 320, height: 640 }, colorScheme: "dark" });
  await jo.add("gov", gov, ADULT, { subject: "jo" });
  account = (await jo.logIn("shop", shop.url, WITH_PSEUDONYM)).pseudonym;
});
afterAll(async () => {
  await browser?.close();
  await world?.close();
});

async function anotherVisitor(options) {
  const visitor = await newVisitor(browser, world, options);
  onTestFinished(() => visitor.context.close());
  return visitor;
}

async function homeOf(visitor) {
  const home = await visitor.home();
  onTestFinished(() => home.close());
  return home;
}

async function restore(home, content, passphrase = PASSPHRASE) {
  const form = home.getByRole("form", { name: "Restore" });
  await form
    .getByLabel("Backup file")
    .setInputFiles({ name: "b.age", mimeType: "text/plain", buffer: Buffer.from(content) });
  await form.getByLabel("Its passphrase").fill(passphrase);
  await button(form, "Restore").click();
  await form.locator("button:not([aria-disabled])").waitFor();
  return form.getByRole("status").textContent();
}

async function expectToFitInDarkMode(page) {
  const look = await page.evaluate(() => ({
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    background: getComputedStyle(document.body).backgroundColor,
  }));
  expect(look).toEqual({ overflow: 0, background: "rgb(19, 21, 28)" });
}

test("the question is plain, fits a phone in dark mode, and is answered by keyboard", async () => {
  const { popUp, result } = await jo.startLogin("shop", shop.url, WITH_PSEUDONYM);
  await popUp.setViewportSize({ width: 320, height: 640 });
  await popUp.locator("button.primary:enabled").waitFor();
  const text = await textOf(popUp);
  expect(text).toMatch(`${world.origin("shop")} asks about you`);
  expect(text).toMatch("It will learn that you are at least 18, and live in Germany or France.");
  expect(text).toMatch("It will know you each time that you come back");
  expect(text).not.toMatch(/born <=|single you out|keeps asking/);
  await expectToFitInDarkMode(popUp);

  for (const key of ["Tab", "Enter"]) await popUp.keyboard.press(key);
  expect(await textOf(popUp)).toMatch(/born <= \d{4}-\d\d-\d\d and country in \(DE, FR\)/);
  const closing = popUp.waitForEvent("close");
  for (const key of ["Tab", "Tab", "Enter"]) await popUp.keyboard.press(key);
  expect(await result).toEqual({ greeting: `hello ${account}`, pseudonym: account });
  await closing;
});

test("it warns of a telling question and of a site that keeps asking, and keeps a history to clear", async () => {
  const questions = ["born == 1990-04-01", "country == DE", "born <= 1995-01-01"];
  const texts = [];
  for (const [index, policy] of questions.entries()) {
    const { popUp, result } = await jo.startLogin("nosy", (await world.serve("nosy", gov, { policy })).url);
    await button(popUp, "Approve").waitFor();
    texts.push(await textOf(popUp));
    await press(popUp, index === 1 ? "Approve" : "Decline");
    await result;
    await popUp.close();
  }
  expect(texts.map((text) => text.includes("This could single you out."))).toEqual([true, false, false]);
  expect(texts.map((text) => text.includes("keeps asking different questions"))).toEqual([false, false, true]);

  const home = await homeOf(jo);
  const history = home.getByRole("region", { name: "History" });
  await history.getByText("It was told that you live in Germany.").waitFor();
  await history.getByText("It asked to be shown that you were born on 1 April 1990, and was refused.").waitFor();
  await history.getByText("It got your pseudonym.").first().waitFor();
  expect(await home.getByRole("article").first().innerText()).toMatch(
    /gov\s+birth date\s+1990-04-01\s+country\s+DE\s+Valid until/,
  );
  await expectToFitInDarkMode(home);

  await button(history, "Clear history").focus();
  for (const key of ["Enter", "Tab", "Enter"]) await home.keyboard.press(key);
  await history.getByText("There is nothing in your history.").waitFor();
  expect(Object.keys(await recordsIn(home)).filter((name) => name.startsWith("visit/"))).toEqual([]);
});

describe("a visitor whose storage was cleared", () => {
  let backup;

  test("has made a backup, as the wallet urged", async () => {
    const home = await homeOf(jo);
    await home.getByText("Make a backup.").waitFor();
    await home.getByLabel("New passphrase").fill(PASSPHRASE);
    await home.getByLabel("The same again").fill("a slip");
    await home.keyboard.press("Enter");
    await home.getByText("The two passphrases differ.").waitFor();
    await home.getByLabel("The same again").fill(PASSPHRASE);
    const [download] = await Promise.all([home.waitForEvent("download"), home.keyboard.press("Enter")]);
    backup = readFileSync(await download.path(), "utf8");
    expect(backup).toMatch(/^-----BEGIN AGE ENCRYPTED FILE-----/);
    await home.getByText("It holds 1 credential and 1 account secret.").waitFor();
    expect(await home.getByText("Make a backup.").count()).toBe(0);
  });

  test("gets back in under a new subject or from the backup, even after a renewal that failed", async () => {
    const cleared = await anotherVisitor();
    const renewal = await cleared.startAdding("gov", gov, ADULT, { subject: "jo" });
    await press(renewal.popUp, "Add");
    expect((await renewal.result).code).toBe("CONNECTION");
    expect(await closeAfter(renewal.popUp, "Nothing was added")).toMatch("restore your backup");

    await cleared.add("gov", gov, { ...ADULT, country: "FR" }, { subject: "jo, anew" });
    const home = await cleared.home();
    const before = await recordsIn(home);
    // As an editor on Windows would save it.
    const resaved = Buffer.from(`\ufeff${backup.replaceAll("\n", "\r\n")}`, "utf16le");
    expect(await restore(home, resaved)).toBe("Restored 1 credential and 1 account secret.");
    expect(await recordsIn(home)).toMatchObject(before);

    // The slot now has two secrets. Were they to take turns, one of two renewals would fail.
    await cleared.add("gov", gov, ADULT, { subject: "jo" });
    await cleared.add("gov", gov, ADULT, { subject: "jo" });

    const pseudonyms = [];
    for (const country of ["DE", "FR"]) {
      const { popUp, result } = await cleared.startLogin("shop", shop.url, WITH_PSEUDONYM);
      await press(popUp, "Approve");
      await popUp.getByRole("radio", { name: `country ${country}` }).check();
      expect(await popUp.getByRole("radio").count()).toBe(2);
      await press(popUp, "Approve");
      pseudonyms.push((await result).pseudonym);
    }
    expect(pseudonyms[0]).toBe(account);
    expect(pseudonyms[1]).toMatch(/^[0-9a-f]{64}$/);
    expect(pseudonyms[1]).not.toBe(account);
  });
});

test("a secret is saved before its request leaves, so a lost response can be made up for", async () => {
  const sam = await anotherVisitor();
  const respond = (request) => gov.complete(request).then(() => ({ response: [1, 2, 3] }));
  const lost = await sam.startAdding("gov", gov, ADULT, { subject: "sam", respond });
  await press(lost.popUp, "Add");
  expect((await lost.result).code).toBe("MALFORMED");
  await closeAfter(lost.popUp, "Nothing was added");
  await sam.add("gov", gov, ADULT, { subject: "sam" });

  const [first, second] = [await sam.home(), await sam.home()];
  await button(first, "Delete").click();
  await button(first, "Yes, delete").click();
  await second.getByText("You have no credentials.").waitFor();
  expect(Object.keys(await recordsIn(second)).filter((name) => name.startsWith("secret/"))).toHaveLength(1);
});

test("a bad backup changes nothing, and a good one mends a damaged record", async () => {
  const home = await homeOf(jo);
  const before = await recordsIn(home);
  const named = (prefix) => Object.entries(before).flatMap(([name, value]) => (name.startsWith(prefix) ? [value] : []));
  const content = {
    format: "abke wallet backup",
    version: 1,
    credentials: named("credential/"),
    secrets: named("secret/"),
  };
  const locked = (changes) => lockQuickly(JSON.stringify({ ...content, ...changes }), PASSPHRASE);
  const good = await locked();
  const spoilt = {
    secrets: [{ ...content.secrets[0], subject: "new" }],
    credentials: [{ ...content.credentials[0], credential: "x" }],
  };

  for (const [file, passphrase, sentence] of [
    [good, "the wrong words", "The passphrase is wrong"],
    [good.slice(0, 900), PASSPHRASE, "damaged"],
    [good.replace(/(?<=^.{2000})./s, (letter) => (letter === "A" ? "B" : "A")), PASSPHRASE, "damaged"],
    ["%PDF-1.7", PASSPHRASE, "not a wallet's backup"],
    ["", PASSPHRASE, "not a wallet's backup"],
    [await lockQuickly(gov.toText(), PASSPHRASE), PASSPHRASE, "not a wallet's backup"],
    [await locked(spoilt), PASSPHRASE, "not a wallet's backup"],
    [await locked({ version: 2 }), PASSPHRASE, "A newer version"],
  ]) {
    expect(await restore(home, file, passphrase)).toMatch(new RegExp(`${sentence}.* Nothing was changed\\.$`));
  }
  expect(await restore(home, good)).toBe("Your wallet already has all of it.");
  const withoutMarks = (records) => Object.entries(records).filter(([name]) => !name.startsWith("saved/"));
  expect(withoutMarks(await recordsIn(home))).toEqual(withoutMarks(before));

  await home.evaluate(async (name) => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open("abke/wallet"));
    await done(database.transaction("entries", "readwrite").objectStore("entries").put({ name }));
    database.close();
  }, Object.keys(before)[0]);
  await home.reload();
  await home.getByText("Some of your wallet is damaged.").waitFor();
  expect(await restore(home, good)).toBe("Restored 1 credential and 0 account secrets.");
  expect(await home.getByText("Some of your wallet is damaged.").count()).toBe(0);
});

test("a backup in the first format restores", async () => {
  const home = await (await anotherVisitor()).home();
  const backup = readFileSync(new URL("../fixtures/wallet/backup-1.age", import.meta.url));
  expect(await restore(home, backup)).toBe("Restored 1 credential and 1 account secret.");
  expect(await home.getByRole("article").innerText()).toMatch(/member\s+yes\s+Valid until 31 December 2199/);
});

describe("nothing hangs when", () => {
  test("the pop-up is blocked, or an option is wrong", async () => {
    const page = await jo.site("blocked");
    const codes = await page.evaluate(async (wallet) => {
      window.open = () => null;
      const issuance = { wallet, issuerKey: "key", offer() {}, respond() {} };
      const calls = [
        abke.connect("/login", { wallet }),
        abke.addToWallet(issuance),
        abke.connect("/login", { wallet, signal: AbortSignal.abort() }),
        ...[undefined, "/wallet", "http://wallet.example", "javascript:alert(1)", origin].map((wallet) =>
          abke.connect("/login", { wallet }),
        ),
        ...[{ circuits: {} }, { pseudonyms: "yes" }, { serverKey: {} }].map((more) =>
          abke.connect("/login", { wallet, ...more }),
        ),
        abke.addToWallet({ ...issuance, respond: undefined }),
      ];
      return Promise.all(calls.map((call) => call.catch(({ code }) => code)));
    }, world.wallet);
    expect(codes).toEqual([
      "UNSUPPORTED_PLATFORM",
      "UNSUPPORTED_PLATFORM",
      "ABORTED",
      ...Array(9).fill("INVALID_ARGUMENT"),
    ]);
  });

  test("the pop-up is closed", async () => {
    const { popUp, result } = await jo.startLogin("shop", shop.url, WITH_PSEUDONYM);
    await button(popUp, "Approve").waitFor();
    await popUp.close();
    expect((await result).code).toBe("DECLINED");
  });

  test("the wallet does not load", async () => {
    const visitor = await anotherVisitor();
    await (await visitor.site("shop")).clock.install();
    const { page, popUp, result } = await visitor.startLogin("shop", shop.url, {
      wallet: `${world.origin("gone")}/404`,
    });
    const closing = popUp.waitForEvent("close");
    await page.clock.fastForward(20_000);
    expect(await result).toMatchObject({ code: "CONNECTION", message: expect.stringContaining("did not load") });
    await closing;
  });

  test("the wallet has no storage", async () => {
    const visitor = await anotherVisitor();
    await visitor.context.addInitScript(() => {
      const refuse = () => {
        throw new DOMException("denied", "SecurityError");
      };
      for (const name of ["indexedDB", "sessionStorage"]) Object.defineProperty(window, name, { get: refuse });
    });
    const { popUp, result } = await visitor.startAdding("gov", gov, ADULT, { subject: "nobody" });
    expect((await result).code).toBe("UNSUPPORTED_PLATFORM");
    expect(await textOf(popUp)).toMatch("needs storage");
    await popUp.goto(world.wallet);
    await popUp.getByRole("heading", { name: "Your wallet cannot start" }).waitFor();
  });

  test("the server is down, or stops midway", async () => {
    const site = await world.serve("shop", gov);
    const { popUp, result } = await jo.startLogin("shop", site.url);
    await button(popUp, "Approve").waitFor();
    await site.server.close();
    expect((await result).code).toBe("CONNECTION");
    expect(await closeAfter(popUp, "You were not logged in")).toMatch("has stopped answering");
    expect((await (await jo.startLogin("shop", site.url)).result).code).toBe("CONNECTION");
  });

  test("the server never answers", async () => {
    const visitor = await anotherVisitor();
    await visitor.context.clock.install();
    const site = await world.serve("shop", gov, { policy: () => new Promise(() => {}) });
    const { page, popUp, result } = await visitor.startLogin("shop", site.url);
    await expect
      .poll(() => page.evaluate(() => heard.some(({ type }) => type === "receive")), { timeout: 60_000 })
      .toBe(true);
    await visitor.context.clock.fastForward(30_000);
    expect((await result).code).toBe("TIMEOUT");
    expect(await closeAfter(popUp, "You were not logged in")).toMatch("It took too long.");
  });

  test("the server is not the pinned one", async () => {
    const serverKey = (await ServerIdentity.create()).publicKey.toText();
    const { popUp, result } = await jo.startLogin("shop", shop.url, { ...WITH_PSEUDONYM, serverKey });
    expect(await result).toMatchObject({ code: "PEER_MISBEHAVED", message: expect.stringContaining("serverKey") });
    await closeAfter(popUp, "You were not logged in");
  });
});

test("once its files are kept, the wallet's host hears nothing of a login", async () => {
  const visitor = await anotherVisitor({ serviceWorkers: "allow" });
  const home = await visitor.home();
  await home.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  world.walletRequests.length = 0;
  const { popUp } = await visitor.startLogin("shop", shop.url, WITH_PSEUDONYM);
  await button(popUp, "Approve").waitFor();
  expect(world.walletRequests.filter((path) => path !== "/service-worker.js")).toEqual([]);
});
