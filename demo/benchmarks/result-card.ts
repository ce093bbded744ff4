import { drawCharts } from "../../bench/charts/index.js";
import { present } from "../../bench/presentation.js";
import type { SuiteResult } from "../../bench/results.js";
import type { Table } from "../../bench/tables.js";
import { fill, h } from "../ui/dom.js";

function tableOf([header = [], ...rows]: Table): HTMLElement {
  const row = ([name, ...cells]: string[]) =>
    h("tr", {}, h("th", { scope: "row" }, name), ...cells.map((cell) => h("td", {}, cell)));
  const head = h("tr", {}, ...header.map((name) => (name ? h("th", { scope: "col" }, name) : h("td"))));
  return h("table", {}, h("thead", {}, head), h("tbody", {}, ...rows.map(row)));
}

/** One suite's charts and tables. It is drawn again as rounds come in, and keeps what is scrolled, opened or focused. */
export class ResultCard {
  readonly element: HTMLElement;
  readonly #notices = h("div.stack");
  readonly #charts = h("div.stack");
  readonly #tables = h("div.stack");
  readonly #findings = h("div.stack");
  readonly #terms = h("dl");
  readonly #legend = h("details", { open: true }, h("summary", {}, "What the labels mean"), this.#terms);
  #suite: SuiteResult;
  #width = 0;

  constructor(suite: SuiteResult) {
    this.#suite = suite;
    const parts = [this.#notices, this.#charts, this.#tables, this.#findings, this.#legend];
    this.element = h("section.card.result", {}, h("h2", {}, suite.title), h("p.hint", {}, suite.about), ...parts);
  }

  show(suite: SuiteResult, running: boolean): void {
    this.#suite = suite;
    const { tables, findings, failures, terms } = present(suite);
    const partial = running
      ? "These figures are not final yet."
      : "The run ended before these rows had all their rounds.";
    fill(
      this.#notices,
      ...failures.map((failure) => h("p.notice.bad", {}, failure)),
      suite.unfinished === true && tables.length > 0 && h("p.notice", {}, partial),
    );
    for (const [index, table] of tables.entries()) {
      fill(this.#tables.children[index] ?? this.#tables.appendChild(h("div.scroll", { tabIndex: 0 })), tableOf(table));
    }
    for (const stale of [...this.#tables.children].slice(tables.length)) stale.remove();
    fill(this.#findings, ...findings.map((finding) => h("p.hint", {}, finding)));
    fill(this.#terms, ...terms.map(([label, meaning]) => h("div", {}, h("dt", {}, label), h("dd", {}, meaning))));
    this.#legend.hidden = terms.length === 0;
    this.#drawCharts();
    for (const part of [this.#notices, this.#charts, this.#tables, this.#findings]) part.hidden = !part.firstChild;
  }

  /** A chart is drawn for its width, so that its text keeps its size. */
  followWidth(): void {
    if (this.#width !== this.#room) this.#drawCharts();
  }

  /** The heading is as wide as a chart may be, and is never hidden. */
  get #room(): number {
    return this.element.firstElementChild?.clientWidth ?? 0;
  }

  #drawCharts(): void {
    this.#width = this.#room;
    const charts = drawCharts(this.#suite, { ink: "currentColor", width: this.#width });
    fill(
      this.#charts,
      ...charts.map((chart) => new DOMParser().parseFromString(chart, "image/svg+xml").documentElement),
    );
  }
}
