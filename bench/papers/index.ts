import type { Settings, Suite } from "../case.js";
import { greenSuite } from "./green.js";
import { gatesSuite, signatureSuite } from "./kolesnikov.js";
import { squaredSuites } from "./squared.js";
import { zavattoniSuites } from "./zavattoni.js";

/** The suites that repeat a paper's table or figure. */
export function paperSuites(settings: Settings): Suite[] {
  return [
    gatesSuite(settings),
    signatureSuite(),
    ...squaredSuites(settings),
    ...zavattoniSuites(settings),
    greenSuite(settings),
  ];
}
