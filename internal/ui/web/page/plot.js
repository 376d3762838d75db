// Figures and bar plots. Each plot has its numbers in a table too.

import { fold, h } from "./dom.js";

/** @typedef {{label: string, values: number[]}} Column It has one value for each series. */

const colours = 6;

/** @param {[label: string, value: string][]} figures */
export function tiles(figures) {
  return h("dl", { class: "tiles" }, figures.map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value))));
}

/**
 * @param {string[]} headings
 * @param {string[][]} rows
 */
export function table(headings, rows) {
  return h("div", { class: "table", tabindex: 0 }, h("table", { class: "numbers" },
    h("thead", {}, h("tr", {}, headings.map((text) => h("th", {}, text)))),
    h("tbody", {}, rows.map((row) => h("tr", {}, row.map((text) => h("td", {}, text)))))));
}

/**
 * Returns a round number at or above n, whose half is round too.
 * @param {number} n
 */
function ceiling(n) {
  const unit = 10 ** Math.floor(Math.log10(n || 1));
  return unit * ([1, 2, 4, 6, 8].find((step) => step * unit >= n) ?? 10);
}

/**
 * Draws stacked bars.
 * @param {string} title
 * @param {string[]} series
 * @param {Column[]} columns
 * @param {(value: number) => string} format
 */
export function barPlot(title, series, columns, format) {
  /** @param {Column} column */
  const total = (column) => column.values.reduce((a, b) => a + b, 0);
  const top = ceiling(Math.max(...columns.map(total)));
  const few = columns.length <= 7;
  /** @param {Column} column */
  const bar = (column) => h("div", { class: "slot", title: `${column.label}: ${format(total(column))}` },
    column.values.map((value, i) => {
      const part = h("div", { class: `series-${i % colours}` });
      part.style.height = `${(100 * value) / top}%`;
      return part;
    }),
    few && h("span", {}, format(total(column))));
  const labelled = few ? columns : [columns[0], columns[columns.length >> 1], columns[columns.length - 1]];
  return h("figure", { class: "card plot" },
    h("figcaption", {}, h("h2", {}, title), h("ul", { class: "legend" }, series.map((name, i) => h("li", {}, h("span", { class: `series-${i % colours}` }), name)))),
    h("div", { class: "axes", role: "img", "aria-label": `${title}; the numbers follow` },
      h("div", { class: "y" }, [top, top / 2, 0].map((value) => h("span", {}, format(value)))),
      h("div", { class: "bars" }, columns.map(bar)),
      h("div", { class: few ? "x few" : "x" }, labelled.map((column) => h("span", {}, column.label)))),
    fold(["Numbers"], () => [table(["When", ...series], columns.filter((c) => few || total(c) > 0).map((c) => [c.label, ...c.values.map(format)]))]));
}
