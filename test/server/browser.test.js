// The client on a real browser's WebSocket, straight from dist/ with no bundler and no import map.

import { once } from "node:events";
import { fileURLToPath } from "node:url";
import express from "express";
import { expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { member, serve } from "./login-support.js";

const PAGE = `<script type="module">import * as abke from "./dist/index.js"; window.abke = abke;</script>`;

test("Chromium logs in, echoes, closes cleanly and reads refusals", async () => {
  const app = express().use("/dist", express.static(fileURLToPath(new URL("../../dist", import.meta.url))));
  const site = app.get("/", (_request, response) => response.send(PAGE)).listen(0, "127.0.0.1");
  await once(site, "listening");
  onTestFinished(() => site.close());
  const server = await serve({ server: site, path: "/login", admit: ({ url }) => url === "/login" });

  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${site.address().port}/`);

  const outcome = await page.evaluate(async (stored) => {
    const credentials = [await window.abke.Credential.from(stored)];
    const logIn = (url, approved = true) => window.abke.connect(url, { credentials, approve: () => approved });
    const session = await logIn("/login");
    await Promise.all([session.send("héllo"), session.send(new Uint8Array(3_000_000).fill(9))]);
    const [text, bytes] = [await session.receive(), await session.receive()];
    const key = [...(await session.exportKey("app", 32))];
    await session.close();
    const refusals = [logIn("/login", false), logIn("/login?refused"), logIn("/elsewhere")];
    const codes = await Promise.all(refusals.map((login) => login.catch((error) => error.code)));
    return { text, bytes: [bytes.length, bytes.at(-1)], key, closed: await session.closed, codes };
  }, member.toText());

  expect(outcome).toEqual({
    text: "héllo",
    bytes: [3_000_000, 9],
    key: [...(await server.sessions[0].exportKey("app", 32))],
    closed: undefined,
    codes: ["DECLINED", "BUSY", "CONNECTION"],
  });
});
