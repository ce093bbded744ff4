/** The benchmark page. It only hands out rounds and draws: the work runs in workers. */

import type { Report, SuiteResult } from "../bench/results.js";
import { runSuites } from "../bench/runner.js";
import { hasFigures } from "../bench/tables.js";
import { chosenSettings, chosenSuites, offerChoices } from "./benchmarks/choices.js";
import { ResultsView } from "./benchmarks/results-view.js";
import { startWorker } from "./benchmarks/start-worker.js";
import { recall, remember } from "./shared/memory.js";
import { byId } from "./ui/dom.js";
import { messageOf } from "./ui/format.js";

const LAST_STATUS = "benchmark status";

const progress = byId<HTMLProgressElement>("progress");
const results = new ResultsView();

/** Ends the run in progress, with the first words of the status. */
let stop: ((cause: string) => void) | undefined;

/** The focus stays where it is, so that a second Enter meets the same button, which then does nothing. */
function showStatus(status: string): void {
  byId("run").ariaDisabled = String(stop !== undefined);
  byId("stop").ariaDisabled = String(stop === undefined);
  progress.hidden = byId("step").hidden = stop === undefined;
  byId("status").textContent = status;
}

/** How a run ended, and what is left of it. `cause` is why it ended early. */
function outcomeOf(report: Report, cause?: string): string {
  const rows = report.suites.flatMap((suite) => suite.rows);
  const errors = rows.flatMap(({ error }) => error ?? []);
  if (!report.suites.some(hasFigures)) {
    const older = results.showsOtherThan(report) ? " The results below are from an earlier run." : "";
    return `${cause ?? `The run failed: ${sentence(errors[0] ?? "")}`} Nothing was measured.${older}`;
  }
  if (cause) return `${cause} What was measured until then is below.`;
  return errors.length ? `The run ended, but ${errors.length} of its ${rows.length} rows failed.` : "Done.";
}

const sentence = (text: string): string => text.replace(/(?<![.?!])$/, ".");

/** Shows the part that is done, and a clock that runs through the longest step. */
function watchProgress(signal: AbortSignal): (text: string, fraction: number) => void {
  const started = performance.now();
  let [step, done] = ["", 0];
  function show(): void {
    const seconds = Math.floor((performance.now() - started) / 1000);
    byId("step").textContent = `${Math.floor(100 * done)}%, ${seconds} s. ${step}`;
    // With no value, the bar moves by itself.
    if (done > 0) progress.value = done;
    else progress.removeAttribute("value");
  }
  const clock = setInterval(show, 1000);
  signal.addEventListener("abort", () => clearInterval(clock));
  return (text, fraction) => {
    [step, done] = [text, fraction];
    if (!signal.aborted) show();
  };
}

async function run(): Promise<void> {
  const [settings, suites] = [chosenSettings(), chosenSuites()];
  if (!suites.length) return showStatus("Tick at least one workload.");

  const report: Report = { ...settings, date: new Date().toISOString(), machine: navigator.userAgent, suites: [] };
  const ending = new AbortController();
  function end(cause?: string): void {
    if (ending.signal.aborted) return;
    ending.abort();
    stop = undefined;
    results.draw(false);
    const outcome = outcomeOf(report, cause);
    remember(LAST_STATUS, outcome);
    showStatus(outcome);
  }
  function result(suite: SuiteResult): void {
    if (ending.signal.aborted) return;
    report.suites = [...report.suites.filter(({ id }) => id !== suite.id), suite];
    results.update(report);
  }

  stop = end;
  // A tab that crashes or is discarded gets no event, and then comes back to this.
  remember(LAST_STATUS, "The last run was cut short.");
  showStatus("Running. Keep this tab in front, and other programs quiet.");
  const observer = { progress: watchProgress(ending.signal), result };
  await runSuites(suites, settings, () => startWorker(ending.signal), observer).then(
    () => end(),
    (error: unknown) => end(`The run failed: ${sentence(messageOf(error))}`),
  );
}

offerChoices();
showStatus(recall<string>(LAST_STATUS) ?? byId("status").textContent ?? "");
byId("stop").onclick = () => stop?.("Stopped.");
// A page that Back brings to life again would time its own absence.
addEventListener("pagehide", () => stop?.("Stopped, since you left the page."));
byId("choices").onsubmit = (event) => {
  event.preventDefault();
  if (!stop) run();
};
byId<HTMLButtonElement>("run").disabled = false;
