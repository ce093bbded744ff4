import { describePolicy } from "abke";
import { expect, test } from "vitest";
import { hidesExactText, tellingFields } from "../../dist/wallet/page/exposure.js";
import { gistOf, otherQuestions } from "../../dist/wallet/page/questions.js";

const treeOf = async (text) => (await describePolicy(text)).tree;

test.each([
  ['name == "Jo Bloggs"', ["name"]],
  ["surname == Bloggs", ["surname"]],
  ['adult and not handle != "jo"', ["handle"]],
  ["born == 1990-04-01", ["born"]],
  ["1990-04-01 == born", ["born"]],
  ["born in (1990-04-01, 1991-04-01)", ["born"]],
  ["born between 1990-04-01 and 1990-04-30", ["born"]],
  ['born >= "1990-04-01" and (a or not born > 1990-04-01)', ["born"]],
  ["member - 123456 == 0", ["member"]],
  ["member > 123455 and member < 123457", ["member"]],
  ["studentId < 50", ["studentId"]],
  ["distance(home, point(52.52, 13.405)) <= 200 m", ["home"]],
  ["born <= 2008-04-01 and country in (DE, FR)", []],
  ["born between 1960-01-01 and 2000-01-01", []],
  ["clearance == 3 and income >= 10000 and valid", []],
  ["gov.name == uni.name", []],
  ["distance(home, point(52.52, 13.405)) <= 25 km", []],
  ['roles has "night shift"', []],
])("%s could single out by %j", async (text, fields) => {
  expect(tellingFields(await treeOf(text))).toEqual(fields);
});

test.each([
  ["handle == jo", true],
  ["gov.handle in (1234)", true],
  ['handle == "jo"', false],
  ["handle == alias", false],
  ["uni.handle == jo", false],
  ["country == DE", false],
])("whether %s hides an exact text is %s", async (text, hides) => {
  const schema = { handle: "text", alias: { type: "text" }, country: { type: "enum", values: ["DE"] } };
  expect(hidesExactText(await treeOf(text), { issuer: { name: "gov", schema } })).toBe(hides);
});

test("a question that only moves with the calendar is the same question, and an old one is forgotten", async () => {
  async function visit(day, policy) {
    const at = new Date(`${day}T09:00:00Z`);
    return { at: at.getTime(), policy, gist: gistOf(await treeOf(policy), at) };
  }
  const asked = await visit("2030-03-02", "born <= 2012-03-02 and until >= 2030-03-03");
  const earlier = [
    await visit("2030-02-27", "born <= 2012-02-27 and until >= 2030-02-28"),
    await visit("2030-02-26", "born <= 2000-01-01"),
    await visit("2030-02-25", "born <= 2000-01-01"),
    await visit("2030-02-24", "born <= 1995-01-01"),
    await visit("2029-12-01", "nurse"),
  ];
  expect(otherQuestions(earlier, asked).map(({ policy }) => policy)).toEqual([
    "born <= 2000-01-01",
    "born <= 1995-01-01",
  ]);
});
