// Pages that cheat. Each test's visitor presses whatever the page hopes for, and the wallet must hold even so.

import { Credential, HolderSecret, policy } from "abke";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { walletFiles } from "../../dist/server/wallet/files.js";
import { launchBrowser } from "../support/browser.js";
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

const DECLINED = { code: "DECLINED", message: "The wallet declined, or was closed", cause: undefined };
const SUBJECT = { subject: "DE/1234567" };

let browser, world, gov, visitor, home, shop, heardByIssuer;

beforeAll(async () => {
  [browser, world, gov] = await Promise.all([launchBrowser(), startWorld(), createIssuer()]);
  visitor = await newVisitor(browser, world);
  await visitor.add("gov", gov, ADULT, SUBJECT);
  heardByIssuer = await bytesHeardBy(await visitor.site("gov"));
  home = await visitor.home();
  shop = await world.serve("shop", gov, { pseudonym: true });
});
afterEach(async () => {
  for (const page of visitor.context.pages()) if (page.url().endsWith("#request")) await page.close();
});
afterAll(async () => {
  await browser?.close();
  await world?.close();
});

async function bytesHeardBy(page) {
  const json = await page.evaluate(() =>
    JSON.stringify(heard, (_, value) => (value instanceof Uint8Array ? { bytes: [...value] } : value)),
  );
  const parts = [Buffer.from(json)];
  JSON.parse(json, (key, value) => (key === "bytes" && parts.push(Buffer.from(value))) || value);
  return Buffer.concat(parts);
}

async function holdings() {
  return Object.fromEntries(
    Object.entries(await recordsIn(home)).filter(([name]) => /^(credential|secret)\//.test(name)),
  );
}

/** Speaks the wallet's protocol by hand, and gives its first answer. */
async function rawCall({ wallet, call }) {
  const popUp = open(`${wallet}/#request`);
  await new Promise((resolve) => addEventListener("message", ({ source }) => source === popUp && resolve()));
  const { port1, port2 } = new MessageChannel();
  popUp.postMessage({ version: 1, ...call }, "*", [port2]);
  const { data } = await new Promise((resolve) => (port1.onmessage = resolve));
  return data.code ?? data.type;
}
const LOGIN_CALL = { type: "login", handshake: 2, audience: "wss://shop.example", pseudonyms: false };

test("a page cannot read a credential, whether it issues it or asks for a login", async () => {
  const { page, popUp, result } = await visitor.startLogin("shop", shop.url, { pseudonyms: true });
  await button(popUp, "Approve").waitFor();
  const reads = await page.evaluate(async () => {
    const attempt = (name) => Promise.try(() => opened.at(-1)[name] && "read").catch((error) => error.name);
    return [...(await Promise.all(["document", "indexedDB"].map(attempt))), await indexedDB.databases()];
  });
  expect(reads).toEqual(["SecurityError", "SecurityError", []]);
  await press(popUp, "Approve");
  expect((await result).pseudonym).toBe(shop.sessions.at(-1).pseudonym);

  const [{ credential }, { secret }] = Object.values(await holdings());
  const stored = [(await Credential.from(credential)).toBytes(), (await HolderSecret.from(secret)).toBytes()];
  const piecesIn = (heard, bytes) => {
    const starts = Array.from({ length: bytes.length - 24 }, (_, start) => start);
    return starts.filter((start) => heard.includes(bytes.subarray(start, start + 24))).length;
  };
  const heardBySite = await bytesHeardBy(page);
  expect(heardBySite.length).toBeGreaterThan(2000);
  expect(heardBySite.includes(ADULT.born)).toBe(false);
  expect(stored.map((bytes) => piecesIn(heardBySite, bytes))).toEqual([0, 0]);
  // An issuer signs the public part of a credential, so it sees that, but not the secret.
  expect(piecesIn(heardByIssuer, stored[1])).toBe(0);
});

test("the wallet looks at no credential before approval", async () => {
  await visitor.context.addInitScript(() => {
    const { getAllKeys } = IDBObjectStore.prototype;
    window.listed = [];
    IDBObjectStore.prototype.getAllKeys = function (range) {
      listed.push(range.lower.split("/")[0]);
      return getAllKeys.call(this, range);
    };
  });
  const { popUp } = await visitor.startLogin("shop", shop.url, { pseudonyms: true });
  await button(popUp, "Approve").waitFor();
  expect(await popUp.evaluate(() => listed)).toEqual(["visit"]);
});

describe("a page cannot use another site's server", () => {
  async function refusedUnasked(name, url, options) {
    const { popUp, result } = await visitor.startLogin(name, url, options);
    await popUp.getByRole("heading", { name: /not logged in|asks about you/ }).waitFor();
    expect(await button(popUp, "Approve").count()).toBe(0);
    expect(await result).toEqual(DECLINED);
    return popUp.locator("pre").textContent();
  }

  test("to relay its login", async () => {
    const bank = await world.serve("bank", gov);
    // As if the page's own server passed the messages on, with no Origin to give it away.
    const dropOrigin = (request) => delete request.headers.origin;
    world.http.prependOnceListener("upgrade", dropOrigin);
    expect(await refusedUnasked("evil", bank.url)).toMatch(`does not name ${world.origin("evil")}`);
    expect(bank.sessions).toEqual([]);
  });

  test("to get its pseudonym, even as one of its pages", async () => {
    const lax = await world.serve("shop", gov, { pseudonym: true, origins: [world.origin("evil")] });
    expect(await refusedUnasked("evil", lax.url, { pseudonyms: true })).toMatch(
      `pseudonym for ${world.origin("shop")}`,
    );
  });

  test("and a server gets no pseudonym unless its page allows it", async () => {
    expect(await refusedUnasked("shop", shop.url)).toMatch("pseudonyms: true");
  });

  test("but a page that the server names may log in, and only it is shown", async () => {
    const api = await world.serve("api", gov, { origins: [world.origin("shop")] });
    const { popUp, result } = await visitor.startLogin("shop", api.url);
    await button(popUp, "Approve").waitFor();
    expect(await textOf(popUp)).toMatch(world.origin("shop"));
    expect(await popUp.content()).not.toMatch("api.localhost");
    await press(popUp, "Approve");
    expect((await result).greeting).toBe("hello undefined");
  });
});

test("a false renewal gets another K than the issuer's own page does", async () => {
  // The issuer takes a subject's request only if it has the K that is bound to that subject.
  const { popUp, result } = await visitor.startAdding("evil", gov, ADULT, SUBJECT);
  await press(popUp, "Add");
  expect((await result).cause).toMatch(/subject/);
  await visitor.add("gov", gov, ADULT, SUBJECT);
});

test("a page cannot overwrite or delete anything", async () => {
  const before = await holdings();
  const { popUp, result } = await visitor.startAdding("evil", await createIssuer(), ADULT, SUBJECT);
  await popUp.getByText("Another site already uses this name.").waitFor();
  expect(await textOf(popUp)).toMatch(`knows gov from ${world.origin("gov")}`);
  await press(popUp, "Add");
  expect(await result).toBe("added");

  const [name] = Object.keys(before);
  expect(await (await visitor.start("evil", rawCall, { call: { type: "delete", name } })).result).toBe(
    "PEER_MISBEHAVED",
  );
  expect(await holdings()).toMatchObject(before);
  // The look-alike is under a key that the shop does not take, so it is not even offered as a choice.
  expect((await visitor.logIn("shop", shop.url, { pseudonyms: true })).pseudonym).toBe(shop.sessions[0].pseudonym);
});

describe("the wallet refuses", () => {
  async function framed(url) {
    const page = await visitor.site("evil");
    const frame = await page.evaluateHandle(async (src) => {
      const iframe = document.body.appendChild(Object.assign(document.createElement("iframe"), { src }));
      await new Promise((resolve) => (iframe.onload = resolve));
      return iframe;
    }, url);
    return frame.contentFrame();
  }

  test("to be framed, by its headers, and by itself on a host that sends none", async () => {
    expect((await framed(world.wallet)).url()).toMatch(/^chrome-error:/);

    const files = walletFiles();
    world.app.get("/static/:name", ({ params: { name } }, response) => response.type(name).send(files.get(name)));
    const frame = await framed(`${world.origin("files")}/static/index.html`);
    const heading = frame.getByRole("heading", { name: /^Your wallet/ });
    expect(await heading.textContent()).toBe("Your wallet does not open inside another page");
    expect(await frame.locator("button, input").count()).toBe(0);
  });

  test("an opener that is framed", async () => {
    const frame = await framed(world.origin("shop"));
    expect(await frame.evaluate(rawCall, { wallet: world.wallet, call: LOGIN_CALL })).toBe("declined");
  });

  test.each([
    ["on plain http", "http://evil.test/", {}],
    [
      "with no origin",
      "https://evil.test/",
      { "Content-Security-Policy": "sandbox allow-scripts allow-popups allow-popups-to-escape-sandbox" },
    ],
  ])("an opener %s", async (_, url, headers) => {
    const page = await visitor.context.newPage();
    await page.route(url, (route) => route.fulfill({ headers, contentType: "text/html", body: "" }));
    await page.goto(url);
    expect(await page.evaluate(rawCall, { wallet: world.wallet, call: LOGIN_CALL })).toBe("declined");
    await page.close();
  });

  test.each([
    [{ ...LOGIN_CALL, version: 2 }, "UNSUPPORTED_VERSION"],
    [{ ...LOGIN_CALL, audience: "Call 555 0100 to unlock your wallet" }, "PEER_MISBEHAVED"],
    [{ type: "add", issuerKey: "rubbish", offer: "rubbish" }, "MALFORMED"],
  ])("the call %j", async (call, code) => {
    expect(await (await visitor.start("evil", rawCall, { call })).result).toBe(code);
  });

  test("a call from any window but its opener, a second call, and a second question in one window", async () => {
    const { page, popUp, result } = await visitor.start(
      "evil",
      async ({ wallet, call }) => {
        const frame = document.body.appendChild(document.createElement("iframe")).contentWindow;
        window.target = open(`${wallet}/#request`);
        await new Promise((resolve) => addEventListener("message", resolve, { once: true }));
        const answered = [];
        const send = new frame.Function("call", "port", 'parent.target.postMessage(call, "*", [port])');
        for (const name of ["frame", "first", "second"]) {
          const { port1, port2 } = new MessageChannel();
          port1.onmessage = () => answered.push(name);
          if (name === "frame") send(call, port2);
          else target.postMessage(call, "*", [port2]);
        }
        while (answered.length < 2) await new Promise((resolve) => setTimeout(resolve, 300));
        return answered;
      },
      { call: { version: 1, ...LOGIN_CALL } },
    );
    expect(await result).toEqual(["first", "first"]);

    await page.evaluate((wallet) => (target.location = `${wallet}/?again#request`), world.wallet);
    await popUp.waitForURL(/again/);
    await popUp.getByRole("heading", { name: /has been used|Waiting/ }).waitFor();
    expect(await textOf(popUp)).toMatch("This window has been used");
  });
});

test("a page that has ended hears nothing more, so it cannot time the wallet's work", async () => {
  const { page, popUp } = await visitor.start(
    "evil",
    async ({ wallet, call }) => {
      const popUp = open(`${wallet}/#request`);
      await new Promise((resolve) => addEventListener("message", ({ source }) => source === popUp && resolve()));
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => data.type === "receive" && port1.postMessage({ type: "end" });
      popUp.postMessage({ version: 1, ...call }, "*", [port2]);
    },
    { call: LOGIN_CALL },
  );
  await closeAfter(popUp, "You were not logged in");
  expect(await page.evaluate(() => heard.map(({ type }) => type))).toEqual(["send", "receive"]);
});

test("a page listens to no wallet but the one at the address that it gave", async () => {
  world.app.get("/moved", (_request, response) => response.redirect(`${world.origin("evil")}/impostor`));
  const script = 'onmessage = () => (document.title = "called"); opener.postMessage("abke wallet ready", "*")';
  world.app.get("/impostor", (_request, response) => response.send(`<script>${script}</script>`));
  let dialled = false;
  const site = await world.serve("shop", gov, { admit: () => (dialled = true) });
  const { popUp, result } = await visitor.startLogin("shop", site.url, { wallet: `${world.origin("old")}/moved` });
  await popUp.waitForURL(/impostor/);
  await popUp.waitForTimeout(1000);
  expect([dialled, await popUp.title()]).toEqual([false, ""]);
  await popUp.close();
  expect(await result).toEqual(DECLINED);
});

test("Approve waits until the question has had the visitor's attention", async () => {
  const { popUp } = await visitor.startLogin("shop", shop.url, { pseudonyms: true });
  await popUp.locator("button.primary:enabled").waitFor();
  const states = await popUp.evaluate(async () => {
    const approve = document.querySelector("button.primary");
    const after = async (event, hasFocus, ms) => {
      document.hasFocus = () => hasFocus;
      dispatchEvent(new Event(event));
      await new Promise((resolve) => setTimeout(resolve, ms));
      return approve.disabled;
    };
    return [await after("blur", false, 900), await after("focus", true, 300), await after("none", true, 600)];
  });
  expect(states).toEqual([true, true, false]);
  expect(await popUp.evaluate(() => [document.activeElement.tagName, document.querySelector("[id]")])).toEqual([
    "H1",
    null,
  ]);
});

test("markup stays text in an offer, a question, the history and the list of credentials", async () => {
  const markup = "<img src=x onerror=alert(1)><b>";
  const issuer = await createIssuer({ name: markup, schema: { [markup]: { type: "enum", values: [markup, "no"] } } });
  const site = await world.serve("evil", issuer, {
    policy: `${JSON.stringify(markup)}${policy` == ${markup}`}`,
    pseudonym: { topic: markup },
  });
  async function expectText(page, times) {
    expect((await page.locator("main").textContent()).split(markup).length - 1).toBeGreaterThanOrEqual(times);
    expect(await page.locator("main img, main b").count()).toBe(0);
  }

  const adding = await visitor.startAdding("evil", issuer, { [markup]: markup }, { subject: markup });
  await button(adding.popUp, "Add").waitFor();
  await expectText(adding.popUp, 4);
  await press(adding.popUp, "Add");
  await adding.result;

  const login = await visitor.startLogin("evil", site.url, { pseudonyms: true });
  await button(login.popUp, "Approve").waitFor();
  await expectText(login.popUp, 6);
  await press(login.popUp, "Approve");
  await login.result;

  await home.getByText(`It was told that your ${JSON.stringify(markup)}`).waitFor();
  await home.getByRole("heading", { name: markup }).waitFor();
  await expectText(home, 8);
});

test("the page and its server see the same for every refusal", async () => {
  const club = await createIssuer({ name: "club", schema: { member: "flag" }, pseudonyms: false, revocable: true });
  const guild = await createIssuer({ name: "guild", schema: { member: "flag" }, pseudonyms: false });
  const stranger = await createIssuer({ name: "stranger", schema: { member: "flag" }, pseudonyms: false });
  const { revocationId } = await visitor.add("gov", club, { member: true });
  await visitor.add("gov", guild, { member: true }, { expires: "2001-01-01" });
  const revocations = [await club.revocationList([revocationId], { validFor: 600_000 })];

  const cases = [
    ["Approve", stranger, { policy: "member" }, "has none that it accepts"],
    ["Approve", gov, { policy: "country == US" }, "It does not show that you live in the United States."],
    ["Approve", guild, { policy: "member" }, "has expired"],
    ["Approve", club, { policy: "member", revocations }, "has been revoked"],
    ["Decline", gov, {}, "You declined."],
  ];
  const views = [];
  for (const [answer, issuer, options, reason] of cases) {
    const site = await world.serve("shop", issuer, options);
    const { page, popUp, result } = await visitor.startLogin("shop", site.url);
    await popUp.locator("button.primary:enabled").waitFor();
    const pressedAt = Date.now();
    await press(popUp, answer);
    const error = await result;
    await popUp.getByRole("heading", { name: "You were not logged in" }).waitFor();
    const seen = await page.evaluate(() => ({
      messages: heard.map(({ type, message, maxBytes, at: _, ...rest }) => [type, message?.length ?? maxBytes, rest]),
      at: heard.at(-1).at,
      window: { closed: opened.at(-1).closed, frames: opened.at(-1).length },
    }));
    expect(seen.at - pressedAt).toBeGreaterThanOrEqual(990);
    expect(await closeAfter(popUp, "You were not logged in")).toMatch(reason);
    views.push({
      error,
      messages: seen.messages,
      window: seen.window,
      server: site.errors.map(({ message }) => message),
    });
  }
  expect(views[0]).toMatchObject({ error: DECLINED, window: { closed: false } });
  expect(views[0].messages.map(([type]) => type)).toEqual(["send", "receive", "declined"]);
  expect(views).toEqual(cases.map(() => views[0]));
});
