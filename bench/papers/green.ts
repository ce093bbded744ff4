/** Figure 8 of Green, Hohenberger and Waters (2011), beside the figures that its text gives. */

import { range, type Settings, type Suite } from "../case.js";
import { attributes, outsourced } from "../suites/encryption.js";
import { ROUNDS } from "./measures.js";

const AT_ANY_SIZE = { "last step": 4, "short header": 188 };
const AT_100 = {
  "local decrypt": { value: 2000, printed: "nearly 2 s" },
  header: { value: 25_000, printed: "25 KB" },
};

export function greenSuite({ quick }: Settings): Suite {
  const [times, sizes] = [
    ["local decrypt", "outsource", "transform", "last step"],
    ["header", "short header"],
  ];
  return {
    id: "green-8",
    paper: "green",
    title: "Green and others, Figure 8",
    about:
      "Decryption with and without a proxy, as the policy grows. It is an AND of attributes that were seen before, " +
      "in wat11-iv. Ours has the checks against chosen ciphertexts, and the paper's has none. Its figures are the few " +
      "that its text gives, for native code on a 224-bit MNT curve and an Intel Core Duo at 3 GHz. On an iPhone 3G it " +
      "took nearly 30 s to decrypt with 100 attributes, and 60 ms for the last step.",
    tables: [times, sizes],
    charts: [times, sizes].map((columns) => ({ columns, lines: true })),
    together: true,
    cases: (quick ? [1, 10] : [1, ...range(10, (step) => 10 * (step + 1))]).map((count) => ({
      name: attributes(count),
      setUp: outsourced(count, "wat11-iv"),
      rounds: ROUNDS,
      point: { attributes: count },
      published: { ...AT_ANY_SIZE, ...(count === 100 && AT_100) },
    })),
  };
}
