import { drawChart } from "../../bench/chart.js";
import type { SuiteResult } from "../../bench/results.js";
import { failures, goalTable, suiteTables, type Table } from "../../bench/tables.js";
import { fill, h } from "../ui/dom.js";

function tableOf([header = [], ...rows]: Table): HTMLElement {
  const row = ([name, ...cells]: string[]) =>
    h("tr", {}, h("th", { scope: "row" }, name), ...cells.map((cell) => h("td", {}, cell)));
  const head = h("tr", {}, ...header.map((name) => (name ? h("th", { scope: "col" }, name) : h("td"))));
  return h("div.scroll", { tabIndex: 0 }, h("table", {}, h("thead", {}, head), h("tbody", {}, ...rows.map(row))));
}

/** One suite's chart and tables, drawn again after each round. */
export class ResultCard {
  readonly #body = h("div.stack");

  constructor(parent: HTMLElement, { title, about }: SuiteResult) {
    parent.append(h("section.card.result", {}, h("h2", {}, title), h("p.hint", {}, about), this.#body));
  }

  show(suite: SuiteResult): void {
    const chart = drawChart(suite, { ink: "currentColor", width: this.#body.clientWidth });
    fill(
      this.#body,
      chart && new DOMParser().parseFromString(chart, "image/svg+xml").documentElement,
      ...[...suiteTables(suite), goalTable([suite])].filter(({ length }) => length > 1).map(tableOf),
      ...failures(suite).map((failure) => h("p.notice.bad", {}, failure)),
    );
  }
}
