import { expect, test } from "vitest";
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

async function become(page, name) {
  await press(page, name);
  await expectText(page.locator("#wallet-status")).toContain(`Signed blindly for ${name}`);
}

/** Logs in, and resolves to the outcome's text. */
async function enter(page, room, answer = "Approve") {
  await page.getByRole("radio", { name: room }).check();
  await press(page, "Log in");
  await press(page, answer);
  return page.locator("#outcome .notice").innerText();
}

async function say(page, text) {
  await page.getByLabel("Message", { exact: true }).fill(text);
  await press(page, "Send");
}

const serverLog = async () => (await fetch(`${site.demo.url}/visits`)).json();

test("three clicks log a new visitor in, and the server learns only the policy", async () => {
  const page = await site.open("/");
  const posts = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(new URL(request.url()).pathname));
  await press(page, "Ada");
  await press(page, "Log in");
  await expectText(page.locator("#asked")).toMatch(/^gov\.born <= \d{4}-\d\d-\d\d$/);
  await press(page, "Approve");
  await say(page, "hello");
  await expectText(page.getByRole("log")).toContain("I heard “hello”");
  expect(posts.filter((path) => path.includes("gov"))).toEqual(["/issuers/gov/offer", "/issuers/gov/respond"]);

  const arrows = await page.locator("#handshake .passed").allTextContents();
  expect(arrows.map((text) => text.split(" ")[0]).join(" ")).toBe("hello offer key challenge finish");
  for (const text of arrows) expect(text).toMatch(/\d k?B · [\d.]+ m?s$/);

  const firstSession = await page.locator("#outcome code").innerText();
  await enter(page, "Age gate");
  const secondSession = await page.locator("#outcome code").innerText();
  expect(secondSession).not.toBe(firstSession);
  await expectText(page.locator("#visits")).toMatch(new RegExp(`${firstSession}\\s+${secondSession}`));
  const [first, second] = (await serverLog()).map(({ number, fingerprint, ...rest }) => rest);
  expect(second).toEqual(first);
  expect(first).toMatchObject({ outcome: "admitted", issuers: ["gov"] });
});

test("each room admits those who meet its policy, and tells the others why not", async () => {
  const page = await site.open("/");
  await become(page, "Ada");
  expect(await enter(page, "Nearby only")).toContain("You are in");
  expect(await enter(page, "Discount")).toContain("You are in");
  await expectText(page.locator("#visits")).toMatch(/geo\s+gov, uni/);

  await become(page, "Chloé");
  expect(await enter(page, "Nearby only")).toMatch(/Refused[\s\S]*distance/);
  expect(await enter(page, "Discount")).toMatch(/Refused[\s\S]*student/);
  expect(await enter(page, "Your policy")).toContain("You are in");

  await page.getByText("Be someone else").click();
  await page.getByLabel("When").selectOption("An hour ago");
  await press(page, "Get credentials");
  const stale = await enter(page, "Nearby only");
  expect(stale).toMatch(/Refused[\s\S]*seen/);
  expect(stale).not.toContain("distance");
});

test("a minor alone sees why they are refused, and the server sees a decline", async () => {
  const page = await site.open("/");
  await become(page, "Ben");
  expect(await enter(page, "Age gate")).toMatch(/Refused[\s\S]*born <=/);
  await expectText(page.locator("#handshake")).toContain("decline");
  expect(await page.locator("#chat").isVisible()).toBe(false);
  expect(await enter(page, "Age gate", "Decline")).toContain("You declined");

  await expect.poll(async () => (await serverLog()).map(({ room }) => room)).toEqual(["Age gate", "Age gate"]);
  await expectText(page.locator("#visits")).toMatch(/declined\s+declined/);
  const [refused, declined] = (await serverLog()).map(({ number, ...rest }) => rest);
  expect(refused).toEqual(declined);
});

test("credentials outlive a reload and reach a second tab, until they are forgotten", async () => {
  const page = await site.open(site.demo.url.replace("127.0.0.1", "localhost"));
  await become(page, "Ada");
  await page.reload();
  await expectText(page.locator("#credentials")).toContain("Ada");
  expect(await enter(page, "Age gate")).toContain("You are in");

  const other = await page.context().newPage();
  await other.goto(page.url());
  expect(await enter(other, "Age gate")).toContain("You are in");
  await say(other, "anyone there?");
  await expectText(page.getByRole("log")).toMatch(/Visitor \d+ anyone there\?/);

  await press(other, "Forget them");
  await expectText(other.locator("#wallet-status")).toContain("holds no credentials");
  await page.reload();
  await press(page, "Log in");
  await expectText(page.locator("#outcome")).toContain("You need credentials first");
});

test("after a restart, old credentials are set aside with a reason, and new ones work", async () => {
  const page = await site.open("/");
  await become(page, "Ada");
  await site.restart();
  await press(page, "Log in");
  await expectText(page.locator("#wallet-status")).toContain("restarted with new issuer keys");
  await page.reload();
  await expectText(page.locator("#wallet-status")).toContain("restarted with new issuer keys");
  expect(await page.locator(".credential").count()).toBe(0);
  await become(page, "Ada");
  expect(await enter(page, "Age gate")).toContain("You are in");
});

test("the editor points at a mistake, and a bad policy is never sent", async () => {
  const page = await site.open("/");
  const sockets = [];
  page.on("websocket", (socket) => sockets.push(socket.url()));
  await become(page, "Ben");
  await page.getByRole("radio", { name: "Your policy" }).check();
  const [editor, verdict] = [page.locator("#policy"), page.locator("#policy-verdict")];

  await editor.fill("driver or\n  country ? DE");
  await expectText(verdict).toMatch(/line 2, column 11/i);
  expect(await verdict.locator("mark").innerText()).toBe("?");
  await editor.fill("drivr");
  await expectText(verdict).toMatch(/drivr[\s\S]*driver/);
  await press(page, "Log in");
  await page.locator("#policy:focus[aria-invalid=true]").waitFor();
  expect(sockets).toEqual([]);

  await editor.fill("not driver");
  await expectText(verdict).toMatch(/\d+ AND gates/);
  expect(await enter(page, "Your policy")).toContain("You are in");
});

test("on a phone, markup in a name, a policy or the chat stays text, and nothing overflows", async () => {
  const page = await site.open("/", PHONE);
  await page.getByText("Be someone else").click();
  await page.getByLabel("Name", { exact: true }).fill(MARKUP);
  await press(page, "Get credentials");
  await expectText(page.locator("#credentials")).toContain(MARKUP);

  await page.getByRole("radio", { name: "Your policy" }).check();
  await page.locator("#policy").fill(MARKUP);
  await expectText(page.locator("#policy-verdict")).toContain("<img");
  await expectNoInjectedMarkup(page);
  await page.locator("#policy").fill(`name == "${MARKUP}"`);
  expect(await enter(page, "Your policy")).toContain("You are in");
  await expectText(page.locator("#visits")).toContain(MARKUP);
  await say(page, MARKUP + "w".repeat(200));
  await expectText(page.getByRole("log")).toContain(`I heard “${MARKUP}`);
  await expectNoInjectedMarkup(page);
  await expectNoOverflow(page);
});

test("the keyboard alone gets in, chats and leaves, where the browser refuses storage too", async () => {
  const context = await site.profile();
  await context.addInitScript(() => delete globalThis.indexedDB);
  const page = await context.newPage();
  await page.goto(site.demo.url);
  const { keyboard } = page;
  const button = (name) => page.getByRole("button", { name });

  await tabTo(page, button("Ada"));
  await keyboard.press("Enter");
  await expectText(page.locator("#wallet-status")).toContain("this browser refuses storage");
  await tabTo(page, button("Log in"));
  await keyboard.press("Enter");
  await page.locator("#approval:focus").waitFor();
  await keyboard.press("Escape");
  await expectText(page.locator("#outcome")).toContain("You declined");

  await keyboard.press("Enter");
  await page.locator("#approval:focus").waitFor();
  await keyboard.press("Tab");
  await keyboard.press("Enter");
  await page.locator("#chat-text:focus").waitFor();
  await keyboard.type("no mouse\n");
  await expectText(page.getByRole("log")).toContain("I heard “no mouse”");
  await tabTo(page, button("Leave"));
  await keyboard.press("Enter");
  await page.locator("#log-in:focus").waitFor();
});

test("choosing another room withdraws the question that was waiting", async () => {
  const page = await site.open("/");
  await press(page, "Ada");
  await press(page, "Log in");
  await page.locator("#approval").waitFor();
  expect(await enter(page, "Discount")).toContain("You are in");
  await expectText(page.getByRole("log")).toContain("Half price");
});
