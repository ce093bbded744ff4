import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { buildDemo } from "../../scripts/build-demo.mjs";
import { launchBrowser } from "../support/browser.js";

export const PHONE = { viewport: { width: 360, height: 740 } };
export const MARKUP = "<img src=x onerror=alert(1)><marquee>hi";

const PATIENCE_MS = 60_000;

/** Builds and serves the demo for one test file, with a browser. */
export function serveDemo(name) {
  const site = {
    /** A new visitor's browser profile. Its test fails on a console error, a dialog or a request to anyone else. */
    async profile({ allowed = /$^/, ...options } = {}) {
      const context = await site.browser.newContext({ serviceWorkers: "block", ...options });
      const problems = [];
      context.setDefaultTimeout(PATIENCE_MS);
      context.on("console", (message) => message.type() === "error" && problems.push(message.text()));
      context.on("weberror", (error) => problems.push(String(error.error())));
      context.on("dialog", (dialog) => problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
      context.on("request", (request) => {
        const { port } = new URL(new URL(request.url()).origin);
        if (port !== new URL(site.demo.url).port) problems.push(`request: ${request.url()}`);
      });
      onTestFinished(async () => {
        await context.close();
        expect(problems.filter((problem) => !allowed.test(problem))).toEqual([]);
      });
      return context;
    },

    /** The address of one of the demo's parties, such as "forum". */
    at: (host) => `http://${host}.localhost:${new URL(site.demo.url).port}`,

    async open(path, options) {
      const page = await (await site.profile(options)).newPage();
      await page.goto(new URL(path, site.demo.url).href);
      return page;
    },

    async restart() {
      const port = Number(new URL(site.demo.url).port);
      await site.demo.close();
      site.demo = await site.startDemo({ port });
    },
  };

  beforeAll(async () => {
    ({ startDemo: site.startDemo } = await buildDemo(`test-demo-${name}`));
    site.demo = await site.startDemo({ port: 0 });
    site.browser = await launchBrowser();
  });
  afterAll(async () => {
    await site.browser?.close();
    await site.demo?.close();
  });
  return site;
}

/** An `expect` that waits for the text of what `locator` finds. */
export function expectText(locator) {
  return expect.poll(() => locator.innerText(), { timeout: PATIENCE_MS });
}

export function press(scope, name) {
  return scope.getByRole("button", { name }).click();
}

/** Presses Tab until the focus is on `locator`. */
export async function tabTo(page, locator) {
  for (let presses = 0; presses < 40; presses++) {
    if (await locator.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  throw new Error(`Tab never reached ${locator}`);
}

export async function expectNoOverflow(page) {
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  expect(overflow).toBeLessThanOrEqual(0);
}

export async function expectNoInjectedMarkup(page) {
  expect(await page.locator("img, marquee").count()).toBe(0);
}
