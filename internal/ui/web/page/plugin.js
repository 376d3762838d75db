// One plugin: its use and savings, a form that runs it, its routines, files and versions.

import { request } from "./api.js";
import { listCommands } from "./commands.js";
import { startConversation } from "./conversation.js";
import { diff } from "./diff.js";
import { action, badge, fill, fold, h, problem } from "./dom.js";
import { schemaForm } from "./form.js";
import { count, reveal, short, when } from "./format.js";
import { barPlot, tiles } from "./plot.js";
import { code } from "./render.js";
import { pluginBadges, savedFigure } from "./toolbox.js";

/** @import {Me, PluginDetails} from "./types.js" */
/** @typedef {(label: string, method: "POST" | "PATCH" | "DELETE", path: string, body?: object, style?: string) => HTMLElement | false} Change Makes a button, for the owner only. */

/**
 * @param {string} title
 * @param {...(import("./dom.js").Child | import("./dom.js").Child[])} content
 */
const card = (title, ...content) => h("section", { class: "card stack" }, h("h2", {}, title), ...content);

/** @param {string} text */
const remark = (text) => h("p", { class: "muted" }, text);

/** @param {PluginDetails} plugin */
function usePlot({ uses }) {
  if (uses.length === 0) return card("Tokens for each turn", remark("No turn has used this tool yet."));
  const columns = uses.map(({ started, tokens, used }) => ({ label: when(started), values: used ? [tokens, 0] : [0, tokens] }));
  return barPlot("Tokens for each turn, less forging", ["With the tool", "The same job without it"], columns, (n) => (n ? short(n) : "0"));
}

/**
 * @param {PluginDetails} plugin
 * @param {boolean} shadowed
 */
function runCard({ name, status, schema }, shadowed) {
  if (status !== "loaded" || !schema) return card("Run", remark(schema ? "It runs only when it is loaded." : "It takes no calls."));
  if (shadowed) return card("Run", remark(`A skill or custom command has the name /${name}. Rename that to run this tool by hand.`));
  return card("Run", remark("It runs in a new conversation, with no model. What it changes can be undone there."),
    schemaForm(schema, "Run", (input) => startConversation({ text: `/${name} ${JSON.stringify(input)}` })));
}

/**
 * @param {PluginDetails} plugin
 * @param {Change} change
 */
function routinesCard({ routines, routines_digest: digest }, change) {
  if (routines.length === 0) return card("Routines", remark("None yet. One is proposed when this tool has answered two prompts that differ only in their values."));
  return card("Routines", remark("Once accepted, a prompt of this form is answered by the tool, with no model."),
    routines.map((r) => h("div", { class: "stack" }, h("p", { class: "template" }, reveal(r.template)), code(JSON.stringify(r.input), "json"),
      h("div", { class: "row" }, badge(r.status, r.status === "accepted" ? "good" : "warn"), remark(count(r.runs, "run"))))),
    h("div", { class: "row" }, routines.some((r) => r.status !== "accepted") && change("Accept", "POST", "/routines", { digest }, "primary"), change("Remove routines", "DELETE", "/routines")));
}

/**
 * @param {PluginDetails} plugin
 * @param {Change} change
 */
function versionsCard({ versions }, change) {
  return card("Versions", versions.length === 0 && remark("None is kept."), [...versions].reverse().map((v) => fold(
    [h("b", {}, `Version ${v.version}`), v.current && badge("in place", "good"), h("span", { class: "muted aside" }, when(v.saved))],
    () => [diff(v.diff), !v.current && h("div", { class: "row" }, change("Put this version back", "POST", "/rollback", { version: v.version }))])));
}

/** @param {string} path The plugin's API path. */
function examplesRow(path) {
  const report = h("div", { class: "stack", role: "status" });
  return [h("div", { class: "row" }, action("Run the examples", async () => {
    /** @type {{passed: boolean, message?: string}[]} */
    const results = await request("POST", `${path}/test`);
    fill(report, h("p", {}, `${results.filter((r) => r.passed).length} of ${count(results.length, "example")} passed.`), results.map((r) => !r.passed && problem(r.message)));
  })), report];
}

/**
 * @param {Me} me
 * @param {string} name
 */
export function pluginScreen(me, name) {
  const path = `/plugins/${encodeURIComponent(name)}`;
  return async (/** @type {() => Promise<void>} */ reload) => {
    const [plugin, commands] = await Promise.all([/** @type {Promise<PluginDetails>} */ (request("GET", path)), listCommands()]);
    /** @type {Change} */
    const change = (label, method, rest, body, style) => me.owner && action(label, () => request(method, path + rest, body).then(reload), style);
    const disabled = plugin.status === "disabled";
    return [
      h("div", { class: "stack" }, h("p", { class: "lead" }, plugin.description),
        plugin.reason && h("p", { class: "notice warn" }, plugin.reason),
        h("div", { class: "row" }, pluginBadges(plugin), h("span", { class: "aside" }), me.owner && ["untrusted", "changed"].includes(plugin.status) && h("a", { class: "button primary", href: "#/trust" }, "Review it"),
          change(disabled ? "Enable" : "Disable", "PATCH", "", { enabled: disabled }))),
      tiles([["Calls", short(plugin.calls)], ["Failures", short(plugin.failures)], ["Tokens to make", short(plugin.saving.made_tokens)], savedFigure(plugin.saving.saved_tokens)]),
      usePlot(plugin),
      h("div", { class: "cards" }, runCard(plugin, commands.some((c) => c.name.toLowerCase() === name && !["plugin", "page"].includes(c.kind))), routinesCard(plugin, change)),
      card("Source and examples", plugin.files.map((file, i) => fold([h("code", {}, reveal(file.name))], () => [code(file.text, file.name)], i === 0)), me.owner && examplesRow(path)),
      versionsCard(plugin, change),
    ];
  };
}
