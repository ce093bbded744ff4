import fc from "fast-check";
import { expect, test } from "vitest";
import { printable, toJson } from "../../dist/cli/io/display.js";
import { parseJson } from "../../dist/cli/io/json.js";

test("JSON reads as the platform reads it, where nothing would be lost", () => {
  const leaf = fc.oneof(
    fc.boolean(),
    fc.constant(null),
    fc.string({ unit: "binary" }),
    fc.integer(),
    fc.integer().map((n) => n / 1000),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, leaf, fc.array(tie("value")), fc.dictionary(fc.string(), tie("value"))),
  }));
  const property = fc.property(value, fc.constantFrom("", "\t", "\r\n "), (data, indent) => {
    const text = JSON.stringify(data, null, indent);
    expect(JSON.stringify(parseJson(text))).toBe(JSON.stringify(data));
    expect(JSON.stringify(JSON.parse(toJson(data)))).toBe(JSON.stringify(data));
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ["9007199254740991", 9007199254740991],
  ["9007199254740993", 9007199254740993n],
  ["-9007199254740993.0", -9007199254740993n],
  ["1e30", 10n ** 30n],
  ["4.0", 4],
  ["52.52", 52.52],
])("the number %s keeps its value", (text, value) => {
  expect(parseJson(text)).toBe(value);
});

test("a large integer is printed with all of its digits", () => {
  expect(toJson({ id: [2n ** 64n + 1n] })).toBe('{"id":[18446744073709551617]}');
});

test.each([
  ['{"admin": false,\r\n "admin": true}', /line 2, column 2: "admin" is given twice/],
  ['{"a": {"b": 1, "\\u0062": 1}}', /"b" is given twice/],
  ['{"\u00e9": 1, "e\u0301": 2}', /given twice/],
  ["[3.00000000000000000001]", /rounded/],
  ["[1e999999999]", /too long/],
  ['{"a": 1,}', /column 8: .*comma/],
  ['{"a": 1 "b": 2}', /Expected a comma/],
  ["{“a”: 1}", /straight double quotes/],
  ['{"a": True}', /small letters/],
  ['{"zip": 01067}', /quotes around/],
  ["// note\n{}", /no comments/],
  ['{"a": "C:\\x"}', /backslash/],
  ["{} {}", /end of the file/],
  ["[,1]", /Expected a value/],
  ["\r\n", /empty/],
  ['{"a":', /ends too soon/],
  ["```json\n{}\n```", /Remove the ```/],
  ["[-Infinity]", /no NaN or Infinity/],
  ["[".repeat(100_000), /nested too deeply/],
])("bad JSON %# is refused with its cause", (text, cause) => {
  expect(() => parseJson(text)).toThrow(cause);
});

test("__proto__ is a name like any other", () => {
  expect(Object.keys(parseJson('{"__proto__": {"admin": true}}'))).toEqual(["__proto__"]);
});

test("control characters are escaped, and other text is not", () => {
  expect(printable("Zoë\x1b[2J\x9b\r\n\u202e\u2028")).toBe("Zoë\\u001b[2J\\u009b\\u000d\\u000a\\u202e\\u2028");
});
