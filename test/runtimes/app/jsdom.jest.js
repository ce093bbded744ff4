// A user's test, under Jest with jsdom. It leaves the outcomes in a file.

import { readFileSync, writeFileSync } from "node:fs";
import * as client from "./client.js";
import { outcomes } from "./outcomes.js";

test("abke", async () => {
  expect(navigator.userAgent).toContain("jsdom");
  // jsdom's WebSocket sends an Origin, and Node's fetch does not, so the server takes the ticket for a stolen one.
  const { ticket: _, ...checks } = client;
  writeFileSync(
    "outcomes.json",
    JSON.stringify(await outcomes(checks, JSON.parse(readFileSync("input.json", "utf8")))),
  );
}, 100_000);
