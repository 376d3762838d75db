// One tool call in a transcript: a line that unfolds.

import { diff, diffTally } from "./diff.js";
import { fill, h } from "./dom.js";
import { duration, reveal } from "./format.js";
import { code, output } from "./render.js";

/** @import {AgentEvent} from "./types.js" */

// Only the end of a running command's output is kept. Its result replaces it.
const liveCharacters = 4000;

export class Call {
  /** Holds what happens inside the call, such as a delegate's own calls. */
  inner = h("div", { class: "inner" });
  #outcome = h("span", { class: "outcome" }, "running");
  #input = h("div", { class: "stack" });
  #result = h("div", { class: "stack" });
  #live = h("pre", { class: "output live", hidden: true });
  /** @type {AgentEvent | undefined} */
  #ended;

  /** @param {AgentEvent} event */
  constructor(event) {
    this.event = event;
    this.details = h("details", { ontoggle: () => this.#draw() },
      h("summary", {}, h("span", { class: "mark" }), h("b", {}, event.title ?? event.name), h("span", { class: "subject" }, reveal(event.subject ?? "")), this.#outcome),
      h("div", { class: "stack" }, this.#input, this.inner, this.#result));
    this.element = h("div", { class: "call running" }, this.details, this.#live);
  }

  get result() {
    return this.#ended?.content;
  }

  /** @param {boolean} asking */
  setAsking(asking) {
    if (!this.#ended) this.#outcome.textContent = asking ? "waits for you" : "running";
  }

  /** @param {AgentEvent} event */
  progress(event) {
    if (event.kind === "stage") this.#outcome.textContent = event.name ?? "";
    if (!event.text) return;
    this.#live.hidden = false;
    this.#live.textContent = (this.#live.textContent + event.text).slice(-liveCharacters).split("\n").slice(-7).join("\n");
  }

  /** @param {AgentEvent} event */
  end(event) {
    this.#ended = event;
    this.#live.remove();
    if (this.event.tool_kind === "plan" && !event.is_error) this.element.remove(); // the dock shows the plan
    this.element.className = `call ${event.is_error ? "failed" : "done"}`;
    fill(this.#outcome, event.refused ? "refused" : event.is_error ? "failed" : event.diff ? diffTally(event.diff) : event.ms ? duration(event.ms) : "");
    this.#draw();
  }

  #draw() {
    if (!this.details.open) return;
    if (!this.#input.hasChildNodes()) fill(this.#input, this.#arguments());
    const ended = this.#ended;
    if (!ended || this.#result.hasChildNodes()) return;
    // An edit's diff says all that its arguments do. Any other call's diff starts short, so that its result stays in view.
    const isEdit = this.event.tool_kind === "edit";
    this.#input.hidden = isEdit && Boolean(ended.diff);
    // A plugin's result quotes the start of its diff for the model.
    const content = ended.diff ? ended.content?.replace(/(^Files changed \(\d+\):\n(?:.+\n)*?)--- .*\n\+\+\+ [^]*/m, "$1") : ended.content;
    fill(this.#result, content && output(content), ended.diff && diff(ended.diff, isEdit ? undefined : 8));
  }

  #arguments() {
    const rest = { ...this.event.arguments };
    const [field, language] = this.event.tool_kind === "command" ? ["command", "bash"] : ["source", "go"];
    const program = ["command", "program", "forge"].includes(this.event.tool_kind ?? "") && rest[field];
    if (program) delete rest[field];
    const line = JSON.stringify(rest);
    return [typeof program === "string" && code(program, language), line !== "{}" && code(line.length < 80 ? line : JSON.stringify(rest, null, 2), "json")];
  }
}
