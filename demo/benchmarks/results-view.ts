/** The results of the last run that had any. The tab keeps them across Back and a reload. */

import type { Report, SuiteResult } from "../../bench/results.js";
import { describeRun, hasFigures } from "../../bench/tables.js";
import { recall, remember } from "../shared/memory.js";
import { byId, fill, h } from "../ui/dom.js";
import { ResultCard } from "./result-card.js";

const MEMORY = "benchmark results";

/** Drawing competes with the rounds for the processor. */
const REDRAW_MS = 1000;

export class ResultsView {
  #report = recall<Report>(MEMORY);
  readonly #cards = new Map<string, { card: ResultCard; final?: SuiteResult }>();
  #drawnAt = Number.NEGATIVE_INFINITY;

  constructor() {
    // Drawing within the observer's call would change the height that it watches, which browsers report as an error.
    const follow = (): void => {
      for (const { card } of this.#cards.values()) card.followWidth();
    };
    new ResizeObserver(() => requestAnimationFrame(follow)).observe(byId("results"));
    byId("download").onclick = () => this.#download();
    this.draw(false);
  }

  /** Whether the results on the page are those of another run. */
  showsOtherThan(report: Report): boolean {
    return this.#report !== undefined && this.#report !== report;
  }

  /** A run takes the place of the last one only once it has a figure, or if that one had none. */
  update(report: Report): void {
    if (report !== this.#report) {
      if (this.#report?.suites.some(hasFigures) && !report.suites.some(hasFigures)) return;
      this.#report = report;
      this.#drawnAt = Number.NEGATIVE_INFINITY;
      this.#cards.clear();
      fill(byId("results"));
    }
    if (performance.now() - this.#drawnAt > REDRAW_MS || !report.suites.at(-1)?.unfinished) this.draw(true);
  }

  draw(running: boolean): void {
    const report = this.#report;
    if (!report) return;
    remember(MEMORY, report);
    for (const suite of report.suites) {
      const entry = this.#cards.get(suite.id) ?? { card: new ResultCard(suite) };
      if (entry.final === suite) continue;
      if (!entry.card.element.isConnected) byId("results").append(entry.card.element);
      entry.card.show(suite, running);
      this.#cards.set(suite.id, { ...entry, final: suite.unfinished ? undefined : suite });
    }
    const measured = report.suites.some(hasFigures);
    byId("summary").textContent = describeRun({ ...report, machine: "this browser" });
    byId("summary").hidden = !measured;
    byId<HTMLButtonElement>("download").disabled = !measured;
    this.#drawnAt = performance.now();
  }

  #download(): void {
    const json = JSON.stringify(this.#report, undefined, 2);
    const href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
    h("a", { href, download: "abke-benchmarks.json" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
