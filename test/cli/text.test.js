import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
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
  ['{"a": 1, "a": 1}', /column 10: "a" is given twice/],
  ['{"a": [], "a": {}}', /given twice/],
  ['{"__proto__": 1, "__proto__": 1}', /given twice/],
  ['{"a": "b\n}', /not closed/],
  ['{"a" 1}', /column 6: Expected a colon/],
  ['{"a": 1990-04-01}', /column 7: .*quotes around/],
  ["[1.]", /column 2: .*1234.5/],
  ["[1,\n]", /line 1, column 3: .*no comma/],
  [`"${"\\n".repeat(2 ** 22)}`, /string in the JSON is too long/],
  ["\u00a0,".repeat(400_001), /Too many/],
  ["[\r\r\n\n\u00a0\r\n\u{1f600}", /line 5, column 1:/],
  ["[1", /ends too soon/],
  [`[${"0,".repeat(400_000)}0]`, /Too many names and values/],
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

test("blank space from a web page is read as blank, and kept inside a string", () => {
  expect(parseJson('\ufeff{\u00a0"a\u00a0b":\u3000[{ "c": 1 }, { "c": 1 }] }')).toEqual({
    "a\u00a0b": [{ c: 1 }, { c: 1 }],
  });
});

test("a long run of combining marks is never normalised", () => {
  const name = `a${"\u0301\u0323".repeat(1000)}`;
  const normalize = vi.spyOn(String.prototype, "normalize");
  onTestFinished(() => normalize.mockRestore());
  expect(parseJson(`{"${name}": 1, "b": 2}`)).toEqual({ [name]: 1, b: 2 });
  expect(normalize.mock.contexts.map(String)).toEqual(["b"]);
});

test("a repeated name is compared with its first value only once", () => {
  const keys = vi.spyOn(Object, "keys");
  onTestFinished(() => keys.mockRestore());
  const parseRepeats = () => parseJson(`{"a": {"first": 1}${', "a": {}'.repeat(100)}}`);
  expect(parseRepeats).toThrow(/given twice/);
  expect(keys.mock.calls.filter(([object]) => object.first).length).toBeLessThan(2);
});

test("__proto__ is a name like any other", () => {
  expect(Object.keys(parseJson('{"__proto__": {"admin": true}}'))).toEqual(["__proto__"]);
});

test("control characters are escaped, and other text is not", () => {
  expect(printable("Zoë\x1b[2J\x9b\r\n\u202e\u2028")).toBe("Zoë\\u001b[2J\\u009b\\u000d\\u000a\\u202e\\u2028");
});
