// A question that waits for its answer.

import { request } from "./api.js";
import { diff } from "./diff.js";
import { action, h } from "./dom.js";
import { reveal } from "./format.js";
import { code } from "./render.js";

/** @import {Question} from "./types.js" */

/**
 * @param {string} path The conversation's API path.
 * @param {Question} question
 * @param {string} workspace
 * @param {() => void} answered
 */
export function questionCard(path, question, workspace, answered) {
  /** @param {{answer: string, instead?: string}} reply */
  const send = (reply) => request("POST", `${path}/questions/${question.id}`, reply).then(answered);
  const parts = question.tool === "ask_user" && !question.call ? ownQuestion(question, send) : approval(question, workspace, send);
  return h("section", { class: "question stack reviewed", "aria-label": "Question", tabindex: -1 }, parts);
}

/**
 * @param {string} label
 * @param {() => HTMLButtonElement} button What Enter presses.
 */
function textField(label, button) {
  return h("input", { "aria-label": label, placeholder: label, onkeydown: (/** @type {KeyboardEvent} */ e) => e.key === "Enter" && !e.isComposing && button().click() });
}

/**
 * @param {Question} question
 * @param {(reply: {answer: string}) => Promise<void>} send
 */
function ownQuestion({ reason, options = [] }, send) {
  const field = textField("Your own answer", () => button);
  const button = action("Answer", async () => (field.value.trim() ? send({ answer: field.value }) : field.focus()), "primary");
  return [
    h("h2", {}, reason),
    h("div", { class: "row" }, options.map((answer) => action(answer, () => send({ answer })))),
    h("div", { class: "row" }, field, button),
  ];
}

/**
 * @param {Question} q
 * @param {string} workspace
 * @param {(reply: {answer: string, instead?: string}) => Promise<void>} send
 */
function approval(q, workspace, send) {
  /** @param {string} path */
  const shorten = (path) => (path.startsWith(`${workspace}/`) ? path.slice(workspace.length + 1) : path);
  const facts = Object.entries({ Reads: q.reads?.map(shorten), Writes: q.writes?.map(shorten), Reaches: q.hosts, "May use": q.capabilities, "“Always” saves": q.always });
  const instead = textField("Or say what to do instead", () => deny);
  const deny = action("Deny", () => send({ answer: "no", instead: instead.value }));
  return [
    h("div", {}, h("h2", {}, "Allow ", h("code", {}, reveal(q.tool)), "?"), h("p", { class: "muted" }, reveal(q.reason))),
    q.command && code(q.command, "bash"),
    q.diff && diff(q.diff),
    q.source && code(q.source, "go"),
    h("dl", { class: "facts" }, facts.flatMap(([name, values]) => (values?.length ? [h("dt", {}, name), h("dd", {}, values.map((value) => h("div", {}, reveal(value))))] : []))),
    q.trusts_folder && h("p", { class: "notice warn" }, "Allowing this also trusts the folder."),
    h("div", { class: "row" }, action("Allow", () => send({ answer: "yes" }), "primary"), q.always && action("Always", () => send({ answer: "always" })), deny, instead),
  ];
}
