import type { Settings, Suite } from "../case.js";
import { paperSuites } from "../papers/index.js";
import { arithmeticSuite } from "./arithmetic.js";
import { elementsSuite } from "./elements.js";
import { encryptionSuite, outsourcingSuite, schemeSuites } from "./encryption.js";
import { loginSuite } from "./login.js";
import { streamingSuite } from "./streaming.js";

/** The suites that need nothing of Node. */
export function portableSuites(settings: Settings): Suite[] {
  return [
    loginSuite(settings),
    encryptionSuite(),
    outsourcingSuite(),
    streamingSuite(),
    arithmeticSuite(),
    elementsSuite(),
    ...schemeSuites(settings),
    ...paperSuites(settings),
  ];
}
