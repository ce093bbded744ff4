import { expect, test } from "vitest";
import { openWallet, refusedByWallet, throughWallet } from "../support/pop-up.js";
import { press as answer } from "../wallet/support.js";
import {
  expectNoInjectedMarkup,
  expectNoOverflow,
  expectText,
  MARKUP,
  PHONE,
  press,
  serveDemo,
  tabTo,
} from "./support.js";

const site = serveDemo("login");

const follow = (page, name) => page.getByRole("navigation").getByRole("link", { name }).click();
const choose = (page, name) => page.getByRole("radio", { name }).check();
const accountOn = (page) => page.locator("#account code").innerText();
const row = (page, title) => page.locator("#visits tr").filter({ has: page.getByRole("rowheader", { name: title }) });

async function getIdCard(page) {
  await throughWallet(page, "Get ID card", "Add");
  await expectText(page.locator("#cards-status")).toContain("ID card is in your wallet");
}

async function enter(page) {
  await throughWallet(page, "Enter", "Approve");
  await page.locator("#chat-text:focus").waitFor();
}

async function write(page, label, text) {
  await page.locator("button:disabled").first().waitFor({ state: "detached" });
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

test("the tour: a card, an account on each site, one vote, a ban and a revocation", async () => {
  const page = await site.open("/", { allowed: /403/ });
  const downloads = [];
  page.on("request", (request) => downloads.push(request.url()));
  await page.getByRole("link", { name: "Get an ID card" }).click();
  await getIdCard(page);

  const script = new Promise((resolve) => page.route("**/forum.js", resolve, { times: 1 }));
  await follow(page, "Forum");
  expect(await page.getByRole("button", { name: "Sign in" }).isDisabled()).toBe(true);
  await (await script).continue();
  await throughWallet(page, "Sign in", "Approve");
  const forumAccount = await accountOn(page);
  await write(page, "Notice", "Bicycle for sale");
  await expectText(page.locator("#posts")).toContain(`${forumAccount} Bicycle for sale`);
  expect(await page.context().cookies(`${site.at("forum")}/login/forum/poll`)).toEqual([]);

  await throughWallet(page, "Vote", "Approve");
  await expectText(page.locator("#poll-status")).toContain("Your vote is counted");
  await choose(page, "Flats");
  await throughWallet(page, "Vote", "Approve");
  await expectText(page.locator("#poll-status")).toContain("was not counted");
  await expectText(page.locator("#choices")).toMatch(/park\s+1 vote\s+Flats\s+0 votes/);

  await press(page, `Ban: ${forumAccount}`);
  await expectText(page.locator("#account")).toContain("is banned");
  const secondTab = await page.context().newPage();
  await secondTab.goto(page.url());
  await press(secondTab, "Sign out");
  await secondTab.close();
  await expectText(page.locator("#account")).toContain("signed out");
  await throughWallet(page, "Sign in", "Approve");
  await expectText(page.locator("#account")).toContain(`${forumAccount} is banned`);
  await write(page, "Notice", "Let me back");
  await expectText(page.locator("#post-status")).toContain("cannot post");

  await follow(page, "Club");
  await throughWallet(page, "Sign in", "Approve");
  await expectText(page.locator("#account")).toContain("It is new");
  expect(await accountOn(page)).not.toBe(forumAccount);

  await follow(page, "Town hall");
  await press(page, "Revoke: Ada");
  await expectText(page.locator("#holders")).toContain("revoked ID card");
  await follow(page, "Club");
  expect(await refusedByWallet(page, "Enter")).toMatch(/revoked/);
  await expectText(page.locator("#outcome")).toContain("Your wallet gave no proof");
  await expectText(row(page, "Outcome")).toContain("no proof");
  expect(downloads.filter((url) => url.includes("wasm"))).toEqual([]);
});

test("on a dark phone, rules and chat stay text, the record is true, and Back loses nothing", async () => {
  const page = await site.open(site.at("issuer"), { ...PHONE, colorScheme: "dark" });
  await page.getByText("Be someone else").click();
  await write(page, "Name", MARKUP);
  await expectText(page.locator("#cards")).toContain(MARKUP);
  await getIdCard(page);
  await expectText(page.locator("#holders")).toContain(MARKUP);
  await expectNoInjectedMarkup(page);
  await expectNoOverflow(page);
  await follow(page, "Forum");
  await page.locator("#accounts li").first().waitFor();
  await expectNoOverflow(page);

  await follow(page, "Club");
  await choose(page, "Your policy");
  const [editor, verdict] = [page.locator("#policy"), page.locator("#policy-verdict")];
  await editor.fill("driver or\n  country ? DE");
  await expectText(verdict).toMatch(/line 2, column 11/i);
  expect(await verdict.locator("mark").innerText()).toBe("?");
  await press(page, "Enter");
  await page.locator("#policy:focus[aria-invalid=true]").waitFor();
  expect(page.context().pages()).toHaveLength(1);

  await editor.fill("true");
  await expectText(verdict).toContain("any valid ID card gets in");
  await enter(page);
  await editor.fill(`name == "${MARKUP}"`);
  await expectText(verdict).toContain("The club would learn");
  await enter(page);
  await expectText(row(page, "Name")).toMatch(/nothing\s+tested by the rule/);
  await expectText(row(page, "Born")).toMatch(/nothing\s+nothing/);
  await expectText(row(page, "Session")).toContain(await page.locator("#outcome code").innerText());
  const arrows = await page.locator("#handshake .passed b").allTextContents();
  expect(arrows).toEqual(["hello", "offer", "key", "challenge", "finish"]);
  await write(page, "Message", MARKUP + "w".repeat(200));
  await expectText(page.getByRole("log")).toContain(`I heard “${MARKUP}`);
  await expectNoInjectedMarkup(page);
  await expectNoOverflow(page);

  await follow(page, "Forum");
  await page.getByRole("button", { name: "Vote" }).waitFor();
  await page.goBack();
  await expectText(page.locator("#outcome")).toContain("You have left the room");
  await expectText(page.getByRole("log")).toContain("I heard");
  await expectText(row(page, "Rule")).toContain(MARKUP);
  expect(await editor.inputValue()).toBe(`name == "${MARKUP}"`);

  // A failure takes the last visit's place.
  await page.evaluate(() => Object.assign(window, { open: () => null }) && undefined);
  await press(page, "Enter");
  await expectText(page.locator("#outcome")).toContain("pop-up");
  await expectText(row(page, "Outcome")).toMatch(/admitted\s+no record/);
});

test("the keyboard alone gets a card, is refused, gets in, chats and leaves, where a site has no storage", async () => {
  const context = await site.profile();
  await context.addInitScript(() => location.hostname === "wallet.localhost" || delete globalThis.sessionStorage);
  const page = await context.newPage();
  const button = (scope, name) => scope.getByRole("button", { name, exact: true });
  async function activate(scope, locator) {
    await locator.and(scope.locator(":not(:disabled)")).waitFor();
    await tabTo(scope, locator);
    await scope.keyboard.down("Enter");
  }
  async function byKeys(name, reply) {
    const [popUp] = await Promise.all([page.waitForEvent("popup"), activate(page, button(page, name))]);
    await page.keyboard.up("Enter");
    await activate(popUp, button(popUp, reply));
    return popUp;
  }

  await page.goto(site.at("issuer"));
  await tabTo(page, page.getByRole("radio", { name: "Ada" }));
  await page.keyboard.press("ArrowRight");
  await byKeys("Get ID card", "Add");
  await expectText(page.locator("#cards-status")).toContain("Ben’s ID card is in your wallet");
  await page.locator("#get-gov:focus").waitFor();

  await page.goto(site.at("club"));
  const refusal = await byKeys("Enter", "Approve");
  await expectText(page.locator("#outcome")).toContain("Your wallet gave no proof");
  await refusal.close();
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("ArrowLeft");
  await activate(page, button(page, "Either way"));
  await page.keyboard.up("Enter");
  await byKeys("Enter", "Approve");
  await page.locator("#chat-text:focus").waitFor();
  await page.keyboard.type("no mouse\n");
  await expectText(page.getByRole("log")).toContain("I heard “no mouse”");
  await activate(page, button(page, "Leave"));
  await page.locator("#enter:focus").waitFor();
});

test("a server that hangs, stops or restarts is named as the cause, and the page recovers", async () => {
  const page = await site.open(site.at("issuer"), { allowed: /net::ERR|WebSocket/ });
  await choose(page, "Chloé");
  await getIdCard(page);
  await follow(page, "Club");
  await page.getByRole("button", { name: "Enter" }).dblclick();
  await expect.poll(() => page.context().pages().length).toBe(2);
  await answer(page.context().pages()[1], "Approve");
  await expectText(row(page, "Outcome")).toMatch(/^Outcome\s+admitted$/);

  await page.route("**/api/**", () => {});
  const waiting = await openWallet(page, "Sign in");
  await expectText(page.locator("#connection")).toContain("server does not answer");
  await expectText(page.locator("#account-status")).toContain("server does not answer");
  expect(await page.locator("#visits").isVisible()).toBe(false);
  await waiting.close();
  await page.unrouteAll({ behavior: "ignoreErrors" });

  await site.restart();
  await expectText(page.locator("#outcome")).toContain("The club has closed the room");
  await expectText(page.locator("#connection")).toBe("");
  await refusedByWallet(page, "Enter");
  await expectText(page.locator("#outcome")).toContain("stop counting when the demo restarts");
});
