import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { serveFolders } from "../support/site.js";
import { describeBothWays } from "./support.js";

/** These run in the page. They are text, since Vitest would rewrite their `import()`. */
const LOAD = `async (build) => {
  const modules = await Promise.all(["", "/abe", "/store"].map((entry) => import(build + entry + "/index.js")));
  return Object.assign({}, ...modules);
}`;
const WRITE = `async (abke) => {
  const [issuer, authority, identity] = await Promise.all([
    abke.Issuer.create({ name: "uni", schema: { student: "flag" } }),
    abke.Authority.create(),
    abke.ServerIdentity.create(),
  ]);
  const key = await authority.issue(["nurse"]);
  const objects = [issuer, authority, identity].flatMap((object) => [object, object.publicKey]);
  objects.push(await issuer.issue(["student"]), key, ...Object.values(await key.outsource()));
  const store = await abke.openStore();
  for (const object of objects) await store.set(object.constructor.name, object);
  return Object.fromEntries(objects.map((object) => [object.constructor.name, object.toText()]));
}`;
const READ = `async (abke) => {
  const store = await abke.openStore();
  const entries = (await store.names()).map(async (name) => [name, (await store.get(name, abke[name])).toText()]);
  return Object.fromEntries(await Promise.all(entries));
}`;

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

describeBothWays("the browser store, where FIRST writes and SECOND reads", (writer, reader) => {
  test("every kind of object comes back whole", async () => {
    const site = await serveFolders({ "/writer": join(writer.folder, "dist"), "/reader": join(reader.folder, "dist") });
    const page = await browser.newPage();
    onTestFinished(() => page.close().finally(site.close));
    async function inFreshPage(build, work) {
      await page.goto(site.pageFor(`${build}/index.js`));
      return page.evaluate(`(${LOAD})("${build}").then(${work})`);
    }
    const written = await inFreshPage("/writer", WRITE);
    expect(Object.keys(written)).toHaveLength(10);
    expect(await inFreshPage("/reader", READ)).toEqual(written);
  });
});
