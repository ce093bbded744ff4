// Runs every check, and prints the outcomes. It must then end by itself.

import { readFileSync } from "node:fs";
import * as client from "./client.js";
import { outcomes } from "./outcomes.js";
import * as server from "./server.js";

outcomes({ ...client, ...server }, JSON.parse(readFileSync("input.json", "utf8"))).then((results) => {
  console.log(JSON.stringify(results));
});
