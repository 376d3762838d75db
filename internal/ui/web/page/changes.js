// What a conversation's turns changed, with undo and redo.

import { request } from "./api.js";
import { diff } from "./diff.js";
import { action, badge, empty, fold, h, load, openDialog } from "./dom.js";
import { count, reveal, when } from "./format.js";

/** @import {ChangedTurn, Me, UndoPlan} from "./types.js" */

/**
 * @param {string} path The conversation's API path.
 * @param {Me} me
 */
export function showChanges(path, me) {
  const dialog = openDialog("Changes", load(h("div", { class: "stack" }), async () => {
    /** @type {ChangedTurn[]} */
    const turns = await request("GET", `${path}/changes`);
    /** @param {"undo" | "redo"} command */
    const go = (command) => () => {
      dialog.close();
      showUndo(path, command, me);
    };
    return [
      h("div", { class: "row" },
        turns.length > 0 && h("button", { onclick: go("undo") }, "Undo the latest…"), h("button", { onclick: go("redo") }, "Redo…")),
      turns.length === 0 && empty("No changes", "No turn of this conversation has changed a file, or all were undone."),
      ...turns.map((turn, i) => fold(
        [h("b", {}, turn.prompt || "A turn"), h("span", { class: "muted aside" }, `${count(turn.paths.length, "file")} · ${when(turn.started)}`)],
        () => [load(h("div"), async () => [diff(/** @type {{diff: string}} */ (await request("GET", `${path}/changes/${turn.id}`)).diff)])],
        i === 0)),
    ];
  }));
}

/**
 * Shows what an undo or a redo would do, and does it on a yes.
 * @param {string} path
 * @param {"undo" | "redo"} command
 * @param {Me} me
 */
export function showUndo(path, command, me) {
  const verb = command === "undo" ? "Undo" : "Redo";
  const dialog = openDialog(verb, load(h("div", { class: "stack" }), async () => {
    /** @type {UndoPlan} */
    const plan = await request("GET", `${path}/${command}`);
    const conflicts = plan.conflicts ?? [];
    /**
     * @param {string} label
     * @param {"keep" | "merge" | "overwrite"} how
     * @param {string} [style]
     */
    const choice = (label, how, style) => action(label, () => request("POST", `${path}/${command}`, { digest: plan.digest, conflicts: how }).then(() => dialog.close()), style);
    return [
      ...plan.turns.map((turn) => h("p", {}, `${verb} the changes of this turn: `, h("b", {}, turn.prompt || "untitled"))),
      h("ul", { class: "paths" },
        plan.changes?.map((c) => h("li", {}, badge(c.action), h("code", {}, reveal(c.path)))),
        plan.left?.map((c) => h("li", {}, badge("stays", "warn"), h("code", {}, reveal(c.path)), c.reason))),
      plan.head_moved && h("p", { class: "notice warn" }, `${plan.head_moved}. Going on puts files from before that into the present checkout.`),
      ...conflicts.flatMap((c) => [h("p", {}, badge("conflict", "warn"), " ", h("code", {}, reveal(c.path)), " ", c.reason), c.diff && diff(c.diff)]),
      h("div", { class: "row" },
        choice(conflicts.length > 0 ? "Keep those files" : verb, "keep", "primary"),
        me.owner && conflicts.some((c) => c.mergeable) && choice("Merge", "merge"),
        me.owner && conflicts.length > 0 && choice("Overwrite", "overwrite", "danger"),
        h("button", { onclick: () => dialog.close() }, "Cancel")),
    ];
  }));
}
