// The list of plugins.

import { request } from "./api.js";
import { badge, empty, h } from "./dom.js";
import { count, short } from "./format.js";
import { tiles } from "./plot.js";

/** @import {Plugin, Routine} from "./types.js" */

/**
 * Shows a plugin's status, and what it may do.
 * @param {Plugin} plugin
 */
export function pluginBadges({ status, scope, allow, hooks = [], timeout }) {
  return h("div", { class: "row" },
    badge(status, status === "loaded" ? "good" : status === "broken" ? "bad" : "warn"),
    scope === "global" && badge("global"),
    allow.length === 0 ? badge("computes only") : allow.map((capability) => badge(`may ${capability}`.replace(/^may (?!read|write|exec)/, "may use "))),
    hooks.map((hook) => badge(`hooks ${hook}`)), timeout && badge(`up to ${timeout}`));
}

/**
 * @param {number | null} tokens
 * @returns {[label: string, value: string]}
 */
export const savedFigure = (tokens) => (tokens === null ? ["Tokens saved", "unknown"] : [tokens < 0 ? "Tokens lost so far" : "Tokens saved", short(Math.abs(tokens))]);

export async function toolboxScreen() {
  /** @type {[Plugin[], Routine[]]} */
  const [plugins, routines] = await Promise.all([request("GET", "/plugins"), request("GET", "/routines")]);
  if (plugins.length === 0) return [empty("No tools yet", "When work repeats, the agent keeps it as a tool. To ask for one, type /forge and what it should do.")];
  const saved = plugins.flatMap((p) => p.saving.saved_tokens ?? []);
  return [
    tiles([
      ["Tools", short(plugins.length)],
      ["Calls", short(plugins.reduce((sum, p) => sum + p.calls, 0))],
      ["Routine runs", short(routines.reduce((sum, r) => sum + r.runs, 0))],
      savedFigure(saved.length > 0 ? saved.reduce((a, b) => a + b) : null),
    ]),
    h("div", { class: "cards" }, plugins.map((p) => h("a", { class: "card stack", href: `#/tools/${p.name}` },
      h("h2", {}, p.name), h("p", { class: "clamped" }, p.reason || p.description), pluginBadges(p),
      h("p", { class: "muted" }, [
        count(p.calls, "call"), p.failures > 0 && `${p.failures} failed`,
        p.saving.saved_tokens !== null && savedFigure(p.saving.saved_tokens).reverse().join(" ").toLowerCase(),
        ...new Set(routines.filter((r) => r.name === p.name).map((r) => `routine ${r.status}`)),
      ].filter(Boolean).join(" · "))))),
  ];
}
