// Tokens and cost, by day and model.

import { request } from "./api.js";
import { empty, h } from "./dom.js";
import { day, money, short } from "./format.js";
import { barPlot, table, tiles } from "./plot.js";

/** @import {Totals} from "./types.js" */

/** @param {Totals} t */
const tokens = (t) => t.input_tokens + t.output_tokens;
/** @param {Totals} t */
const dollars = (t) => t.cost_usd ?? 0;

/**
 * @param {Totals[]} rows
 * @param {(row: Totals) => number} value
 */
const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);

/**
 * @param {Totals[]} rows
 * @returns {[label: string, value: string][]}
 */
function figures(rows) {
  const unpriced = rows.filter((row) => row.cost_usd === null).length;
  return [
    ["Cost", unpriced === rows.length ? "unknown" : money(sum(rows, dollars)) + (unpriced ? " + unknown" : "")],
    ["Requests", short(sum(rows, (t) => t.requests))],
    ["Tokens", short(sum(rows, tokens))],
    ["Input cached", `${Math.round((100 * sum(rows, (t) => t.cached_tokens)) / (sum(rows, (t) => t.input_tokens) || 1))}%`],
  ];
}

/**
 * Lists the last days, as the server names them. Its today may be the browser's tomorrow.
 * @param {number} days
 * @param {Totals[]} rows
 */
function calendar(days, rows) {
  const last = Math.max(Date.now(), ...rows.map((row) => Date.parse(`${row.day}T00:00`)));
  return Array.from({ length: days }, (_, i) => {
    const date = new Date(last);
    date.setDate(date.getDate() - (days - 1 - i));
    return { label: day(date), key: date.toLocaleDateString("sv") }; // Swedish dates are ISO dates
  });
}

export function usageScreen() {
  let days = 30;
  return async (/** @type {() => Promise<void>} */ reload) => {
    /** @type {Totals[]} */
    const all = await request("GET", `/usage?days=${days}`);
    const dates = calendar(days, all);
    const rows = all.filter((row) => dates.some((date) => date.key === row.day));
    const range = h("div", { class: "row", role: "group", "aria-label": "Period" }, [7, 30, 90].map((n) => h("button", { "aria-pressed": String(n === days), onclick() {
      days = n;
      return reload();
    } }, `${n} days`)));
    if (rows.length === 0) return [range, empty("No requests in this time", "What you ask of models in this workspace is counted here.")];
    const models = [...new Set(rows.map((row) => row.model ?? ""))];
    /** @param {(row: Totals) => number} value */
    const byDay = (value) => dates.map(({ label, key }) => ({ label, values: models.map((model) => sum(rows.filter((row) => row.day === key && row.model === model), value)) }));
    return [
      range, tiles(figures(rows)),
      sum(rows, dollars) > 0 && barPlot("Cost by day", models, byDay(dollars), money),
      barPlot("Tokens by day", models, byDay(tokens), short),
      h("section", { class: "card stack" }, h("h2", {}, "By model"),
        table(["Model", ...figures(rows).map(([label]) => label)], models.map((model) => [model, ...figures(rows.filter((row) => row.model === model)).map(([, value]) => value)]))),
    ];
  };
}
