/** The benchmark page. It only hands out rounds and draws: the work runs in workers. */

import type { CurveName } from "abke";
import type { Settings } from "../bench/case.js";
import type { Report, SuiteResult } from "../bench/results.js";
import { runSuites } from "../bench/runner.js";
import { portableSuites } from "../bench/suites/index.js";
import { describeRun } from "../bench/tables.js";
import { ResultCard } from "./benchmarks/result-card.js";
import { startWorker } from "./benchmarks/start-worker.js";
import { byId, fill, h } from "./ui/dom.js";
import { messageOf } from "./ui/format.js";

const button = (id: string) => byId<HTMLButtonElement>(id);
const progress = byId<HTMLProgressElement>("progress");

/** What the visitor has ticked, by suite id. */
const ticked = new Set(["login", "encryption", "arithmetic-bytes", "paper"]);
let report: Report | undefined;

function settings(): Settings {
  const chosen = (id: string): string => byId<HTMLSelectElement>(id).value;
  return { curve: chosen("curve") as CurveName, quick: chosen("length") === "quick" };
}

function listSuites(): void {
  const boxes = portableSuites(settings()).map(({ id, title }) => {
    const onchange = (): unknown => ticked.delete(id) || ticked.add(id);
    return h("label.check", {}, h("input", { type: "checkbox", checked: ticked.has(id), onchange }), title);
  });
  fill(byId("suites"), ...boxes);
}

function showRunning(running: boolean, status: string): void {
  button("run").disabled = running;
  button("stop").disabled = !running;
  button("download").disabled = running || !report?.suites.length;
  progress.hidden = byId("step").hidden = !running;
  byId("status").textContent = status;
  button(running ? "stop" : "run").focus({ preventScroll: true });
}

async function run(): Promise<string> {
  const chosen = settings();
  const suites = portableSuites(chosen).filter(({ id }) => ticked.has(id));
  if (!suites.length) return "Tick at least one workload.";

  const stop = new AbortController();
  button("stop").onclick = () => stop.abort();
  const current: Report = { ...chosen, date: new Date().toISOString(), machine: navigator.userAgent, suites: [] };
  report = current;
  fill(byId("results"));
  showRunning(true, "Running.");

  let card: ResultCard | undefined;
  const observer = {
    progress(text: string, fraction: number): void {
      byId("step").textContent = text;
      progress.value = fraction;
    },
    result(suite: SuiteResult, finished: boolean): void {
      if (stop.signal.aborted) return;
      card ??= new ResultCard(byId("results"), suite);
      card.show(suite);
      if (!finished) return;
      current.suites.push(suite);
      card = undefined;
    },
  };
  await runSuites(suites, chosen, () => startWorker(stop.signal), observer).catch((error: unknown) => {
    if (!stop.signal.aborted) throw error;
  });
  return stop.signal.aborted ? "Stopped." : `Done. ${describeRun({ ...current, machine: "this browser" })}`;
}

function download(): void {
  const href = URL.createObjectURL(new Blob([JSON.stringify(report, undefined, 2)], { type: "application/json" }));
  h("a", { href, download: "abke-benchmarks.json" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

listSuites();
byId("length").onchange = listSuites;
button("download").onclick = download;
byId("choices").onsubmit = async (event) => {
  event.preventDefault();
  showRunning(false, await run().catch((error: unknown) => `The run failed: ${messageOf(error)}`));
};
