import type { Settings, Suite } from "../../case.js";
import { portableSuites } from "../../suites/index.js";
import { decodedSuite, otherCurvesSuite } from "./decoded.js";
import { downloadSuite } from "./download.js";
import { filesSuite } from "./files.js";
import { firstVisitSuite } from "./first-visit.js";
import { scaleSuite, streamMemorySuite } from "./growth.js";
import { membersSuite } from "./members.js";
import { linkSuite, loadSuite } from "./network.js";
import { soakSuite } from "./soak.js";
import { timingSuite } from "./timing.js";

export function allSuites(settings: Settings): Suite[] {
  return [
    ...portableSuites(settings),
    membersSuite(settings),
    decodedSuite(),
    otherCurvesSuite(),
    streamMemorySuite(settings),
    filesSuite(settings),
    downloadSuite(),
    firstVisitSuite(),
    linkSuite(settings),
    loadSuite(settings),
    ...(settings.quick ? [] : [scaleSuite()]),
    timingSuite(),
    soakSuite(settings),
  ];
}
