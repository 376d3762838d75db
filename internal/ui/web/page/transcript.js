// Turns a conversation's events into elements.

import { Call } from "./call.js";
import { badge, h } from "./dom.js";
import { render } from "./render.js";

/** @import {AgentEvent} from "./types.js" */

/** @type {Record<string, string>} */
const endings = { interrupted: "Stopped.", stalled: "The turn stalled.", max_steps: "The turn reached its limit of steps.", max_cost: "The turn reached the cost limit." };

const plainNotices = ["handoff", "plugin", "recall", "routine", "undo", "job"];

export class Transcript {
  /** The calls that are running, also those inside others. @type {Map<string, {call: Call, inside: Transcript}>} */
  #calls;
  /** The reply or the reasoning that is growing. @type {{type: string, text: string, element: HTMLElement} | undefined} */
  #growing;
  /** What the request under way has shown, which a discard event removes. @type {HTMLElement[]} */
  #attempt = [];
  /** The latest call, unless a reply has followed it. @type {Call | undefined} */
  #lastCall;
  /** The questions, by id. @type {Map<string, {tool?: string, call?: Call}>} */
  #asked = new Map();

  /**
   * @param {HTMLElement} element
   * @param {Transcript} [outer]
   */
  constructor(element, outer) {
    this.element = element;
    this.#calls = outer ? outer.#calls : new Map();
  }

  /** @param {AgentEvent} event */
  add(event) {
    const target = event.parent ? this.#calls.get(event.parent)?.inside : this;
    if (target) target.#show(event);
  }

  /** @param {AgentEvent} event */
  #show(event) {
    const id = event.id ?? "";
    switch (event.type) {
      case "prompt":
        this.#showPrompt(event);
        break;
      case "text":
      case "reasoning":
        this.#grow(event);
        break;
      case "discard":
        this.#attempt.forEach((element) => element.remove());
        this.#endRequest();
        break;
      case "usage":
        this.#endRequest();
        break;
      case "tool_call":
        this.#lastCall = new Call(event);
        this.#calls.set(id, { call: this.#lastCall, inside: new Transcript(this.#lastCall.inner, this) });
        this.#append(this.#lastCall.element);
        break;
      case "progress":
        this.#calls.get(id)?.call.progress(event);
        break;
      case "tool_result":
        this.#calls.get(id)?.call.end(event);
        this.#calls.delete(id);
        break;
      case "question":
        this.#asked.set(id, { tool: event.tool, call: this.#calls.get(event.call ?? "")?.call ?? this.#lastCall });
        this.#asked.get(id)?.call?.setAsking(true);
        break;
      case "answer":
        this.#asked.get(id)?.call?.setAsking(false);
        if (event.text) this.#showAnswer(this.#asked.get(id)?.tool, event.text);
        break;
      case "notice":
        this.#showNotice(event);
        break;
      case "file":
        this.#append(h("p", { class: "notice" }, "Attached ", h("a", { href: `/api/v1/sessions/${event.session}/files/${id}`, download: true }, event.name)));
        break;
      case "done":
        if (!event.parent) this.#endTurn(event);
    }
  }

  #endRequest() {
    this.#growing = undefined;
    this.#attempt = [];
  }

  /** @param {HTMLElement} element */
  #append(element) {
    this.#endRequest();
    this.element.append(element);
  }

  /** @param {AgentEvent} event */
  #showPrompt({ text, files }) {
    this.#lastCall = undefined;
    this.#append(h("div", { class: "prompt" }, h("span", { class: "visually-hidden" }, "You: "), text, files && h("div", { class: "row" }, files.map((name) => badge(name)))));
  }

  /** @param {AgentEvent} event */
  #grow({ type, text = "" }) {
    if (text === this.#lastCall?.result) return; // the model made a result its reply, and the call already shows it
    if (this.#growing?.type !== type) {
      const element = h("div", { class: "markdown" });
      const block = type === "text" ? element : h("details", { class: "reasoning" }, h("summary", {}, "Reasoning"), element);
      this.#growing = { type, text: "", element };
      this.#attempt.push(this.element.appendChild(block));
    }
    this.#lastCall = undefined;
    render(this.#growing.element, { text: (this.#growing.text += text) });
  }

  /**
   * @param {string | undefined} tool
   * @param {string} answer
   */
  #showAnswer(tool, answer) {
    const verdict = { yes: `You allowed ${tool}.`, always: `You allowed ${tool}, and saved a rule.`, no: `You denied ${tool}.` }[answer];
    this.element.append(h("p", { class: "notice" }, tool && tool !== "ask_user" ? verdict : `You answered: ${answer}`));
  }

  /** @param {AgentEvent} event */
  #showNotice(event) {
    const kind = event.kind ?? "";
    if (kind === "steer") return this.#showPrompt(event);
    // A notice can come in the middle of a reply, which then goes on growing.
    this.element.append(h("p", { class: kind === "error" ? "problem" : plainNotices.includes(kind) ? "notice" : "notice warn" }, event.text));
  }

  /** @param {AgentEvent} event */
  #endTurn({ reason = "" }) {
    for (const { call } of this.#calls.values()) call.end({ type: "tool_result", is_error: true, content: "It did not finish." });
    this.#calls.clear();
    this.#endRequest();
    // With no reply after it, a call's result is the answer, as when a routine ran.
    if (reason === "completed" && this.#lastCall) this.#lastCall.details.open = true;
    if (endings[reason]) this.#append(h("p", { class: "notice warn" }, endings[reason]));
  }
}
