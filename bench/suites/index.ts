import type { Settings, Suite } from "../case.js";
import { arithmeticSuite, signatureSuite } from "./arithmetic.js";
import { encryptionSuite, outsourcingSuite, schemeSuites } from "./encryption.js";
import { loginSuite, paperSuite } from "./login.js";
import { streamingSuite } from "./streaming.js";

/** The suites that need nothing of Node. */
export function portableSuites(settings: Settings): Suite[] {
  return [
    loginSuite(settings),
    encryptionSuite(),
    outsourcingSuite(),
    streamingSuite(),
    arithmeticSuite(),
    paperSuite(settings),
    signatureSuite(),
    ...schemeSuites(settings),
  ];
}
