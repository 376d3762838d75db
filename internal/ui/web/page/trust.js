// What the folder would enable, to approve or revoke item by item.

import { request } from "./api.js";
import { diff } from "./diff.js";
import { action, badge, fold, h, problem } from "./dom.js";
import { count, reveal } from "./format.js";
import { code } from "./render.js";

/** @import {Trust, TrustItem} from "./types.js" */

/** @type {Record<string, string>} */
const languages = { plugin: "go", routine: "json" };

/**
 * @param {Trust} trust
 * @param {() => Promise<void>} reload
 */
function folderCard({ folder, trusted, problem: why }, reload) {
  /** @param {boolean} trusted */
  const set = (trusted) => () => request("PATCH", "/trust", { trusted }).then(reload);
  return h("section", { class: "card stack" },
    h("div", { class: "row" }, h("h2", {}, reveal(folder)), trusted ? badge("trusted", "good") : badge("not trusted", "warn")),
    h("p", { class: "muted" }, "In a trusted folder the agent may forge tools, follow its instructions and skills, run language servers, and load plugins that only read. All else is approved by content, and held back again when it changes."),
    why && problem(why),
    h("div", { class: "row" }, trusted
      ? fold(["Withdraw trust…"], () => [h("p", {}, "This also drops every approval and saved rule here."), h("div", { class: "row" }, action("Withdraw trust", set(false), "danger"))])
      : action("Trust this folder", set(true), "primary")));
}

/**
 * @param {TrustItem} item
 * @param {boolean} trusted
 * @param {() => Promise<void>} reload
 */
function itemCard({ kind, name, summary, content, diff: change, approved, digest }, trusted, reload) {
  const button = action(approved ? "Revoke" : "Approve", () => request("POST", `/trust/${approved ? "revoke" : "approve"}`, { kind, name, digest }).then(reload), approved ? "" : "primary");
  button.ariaLabel = `${button.textContent} ${kind} ${name}`;
  return h("section", { class: "card stack reviewed" },
    h("div", { class: "row" }, badge(kind), h("h3", {}, reveal(name)), change && badge("changed", "warn")),
    h("p", {}, reveal(summary)),
    change && diff(change.replace("\n+++ now\n", "\n+++ Since you approved it\n")),
    content && fold(["All that the approval covers"], () => [code(content, languages[kind] ?? "text")], !approved && !change),
    content && trusted ? h("div", { class: "row" }, button) : h("p", { class: "muted" }, content ? "Trust the folder first." : "It comes with the folder’s trust."));
}

/** @param {() => Promise<void>} reload */
export async function trustScreen(reload) {
  /** @type {Trust} */
  const trust = await request("GET", "/trust");
  /**
   * @param {string} title
   * @param {boolean} approved
   * @param {string} none
   */
  const group = (title, approved, none) => {
    const items = trust.items.filter((item) => item.approved === approved);
    return h("section", { class: "stack" }, h("h2", {}, title), items.length === 0 && h("p", { class: "muted" }, none), items.map((item) => itemCard(item, trust.trusted, reload)));
  };
  return [
    folderCard(trust, reload),
    group("Waiting for you", false, "Nothing awaits approval."),
    group("In force", true, "Nothing is approved yet."),
    trust.rules.length > 0 && h("section", { class: "stack" }, h("h2", {}, "Saved by “Always”"), h("ul", { class: "paths" }, trust.rules.map((rule) => h("li", {}, h("code", {}, reveal(rule)))))),
  ];
}

/** Returns a line for a new conversation, if something is held back. */
export async function trustReminder() {
  /** @type {Trust} */
  const { trusted, items } = await request("GET", "/trust");
  const waiting = items.filter((item) => !item.approved).length;
  if (trusted && waiting === 0) return undefined;
  return h("p", { class: "reminder" }, trusted ? `Held back until you approve: ${count(waiting, "item")}. ` : "This folder is not trusted, so its instructions and tools are skipped. ", h("a", { href: "#/trust" }, "Review"));
}
