// The screen of one conversation. Its transcript comes from events, and everything else from its status.

import { coalesce, follow, request } from "./api.js";
import { showChanges } from "./changes.js";
import { dispatch, listCommands } from "./commands.js";
import { Composer } from "./composer.js";
import { action, announce, badge, fill, h, iconButton, load } from "./dom.js";
import { count, money, short } from "./format.js";
import { questionCard } from "./question.js";
import { renderWaiting } from "./render.js";
import { Settings } from "./settings.js";
import { Transcript } from "./transcript.js";
import { trustReminder } from "./trust.js";

/** @import {AgentEvent, ChangedTurn, History, Prompt, Status} from "./types.js" */
/** @import {Screen} from "./main.js" */

// After these events the status is fetched again.
const statusEvents = ["prompt", "queued", "question", "answer", "plan", "usage", "notice", "tool_result", "done"];

export class Conversation {
  #screen;
  /** Empty until the first prompt is sent. */
  #path;
  /** The mode and model chosen before the first prompt. @type {import("./settings.js").Choice} */
  #choice = {};
  /** Steering that the turn has not read yet. @type {string[]} */
  #steering = [];
  /** @type {Map<string, HTMLElement>} */
  #cards = new Map();
  #atEnd = true;

  #log = h("div", { class: "log" });
  #questions = h("div", { class: "stack" });
  #working = h("p", { class: "working", hidden: true }, "Working");
  #column = h("div", { class: "column" }, this.#log, this.#questions, this.#working);
  #scroller = h("div", { class: "scroller", tabindex: 0, role: "region", "aria-label": "Transcript" }, this.#column);
  #toEnd = iconButton("down", "Go to the end", () => this.#scrollToEnd(), "to-end");
  #plan = h("details", { class: "plan", hidden: true }, h("summary"), h("ol"));
  #waiting = h("ul", { class: "waiting", "aria-label": "Waiting prompts" });
  #meters = h("div", { class: "meters" });
  #changes = h("button", { hidden: true, onclick: () => showChanges(this.#path, this.#screen.me) }, "Changes");
  #settings;
  #composer;

  /**
   * @param {Screen} screen
   * @param {string} id Empty for a new conversation.
   */
  constructor(screen, id) {
    this.#screen = screen;
    this.#path = id && `/sessions/${encodeURIComponent(id)}`;
    this.#settings = new Settings(screen.me, (choice) => this.#choose(choice), (error) => this.#composer.fail(error));
    this.#composer = new Composer(`draft ${id}`, [this.#settings.mode, this.#settings.model], { send: (prompt) => this.#submit(prompt), stop: () => this.#stop() });
    this.#toEnd.hidden = true;
    screen.show(id ? "Conversation" : "New conversation", this.#scroller,
      h("div", { class: "dock" }, this.#toEnd, this.#plan, this.#waiting, this.#composer.element, this.#meters));
    screen.bar.append(this.#changes);
    this.#keepAtEnd();
    this.#composer.focus();
    void this.#refreshCommands();
    if (id) load(this.#log, () => this.#open());
    else this.#welcome();
  }

  #welcome() {
    const { suggestions, workspace } = this.#screen.me;
    this.#atEnd = false;
    fill(this.#log, h("div", { class: "welcome" }, h("img", { src: "/page/icon.svg", alt: "" }), h("h2", {}, "What should we work on?"), h("p", { class: "muted" }, workspace),
      h("div", { class: "suggestions" }, suggestions.map((text) => h("button", { onclick: () => this.#composer.submit(text) }, text)))));
    if (this.#screen.me.owner) trustReminder().then((reminder) => reminder && this.#log.append(reminder), () => {}); // the banner reports an outage
  }

  async #open() {
    /** @type {History} */
    const history = await request("GET", `${this.#path}/history`);
    const { parts, transcript } = this.#turns(history);
    const { signal } = this.#screen;
    follow(this.#path, history.last, signal, (event) => {
      transcript.add(event);
      this.#noteEvent(event);
    }, () => {
      void this.#refresh();
      void renderWaiting();
    });
    document.addEventListener("polled", this.#refresh, { signal }); // brings in what the terminal adds
    void this.#refresh();
    void this.#refreshChanges();
    return parts;
  }

  /**
   * Draws some turns, after a button that fetches the earlier ones.
   * @param {History} history
   */
  #turns({ events, earlier }) {
    const transcript = new Transcript(h("div", { class: "turns" }));
    events.forEach((event) => transcript.add(event));
    const more = h("div", { class: "row centred" }, action("Show earlier turns", async () => {
      const { parts } = this.#turns(await request("GET", `${this.#path}/history?before=${earlier}`));
      const top = transcript.element.getBoundingClientRect().top;
      this.#atEnd = false;
      more.replaceWith(...parts);
      this.#scroller.scrollTop += transcript.element.getBoundingClientRect().top - top;
      this.#scroller.focus();
    }));
    return { transcript, parts: earlier ? [more, transcript.element] : [transcript.element] };
  }

  /** @param {AgentEvent} event */
  #noteEvent({ type, kind, text, parent }) {
    const ended = type === "done" && !parent;
    if (ended || kind === "steer") this.#steering = [];
    if (statusEvents.includes(type)) void this.#refresh();
    if (ended || kind === "undo") void this.#refreshChanges();
    if (ended || ["prompt", "question", "answer"].includes(type)) this.#screen.refreshList();
    if (ended) {
      announce(`The turn has ended. ${text?.slice(0, 300) ?? ""}`);
      void this.#refreshCommands();
    }
  }

  /** Follows the transcript as it grows, unless the reader has scrolled up. */
  #keepAtEnd() {
    const scroller = this.#scroller;
    let lastTop = 0;
    scroller.onscroll = () => {
      const nearEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
      if (nearEnd || scroller.scrollTop < lastTop) this.#atEnd = nearEnd;
      lastTop = scroller.scrollTop;
      this.#toEnd.hidden = this.#atEnd || !this.#path;
    };
    const resized = () => (this.#atEnd ? this.#scrollToEnd() : scroller.dispatchEvent(new Event("scroll")));
    // Someone who unfolds a call wants to read it from its top.
    this.#log.onclick = (event) => {
      if (event.target instanceof Element && event.target.closest("summary, button")) this.#atEnd = false;
    };
    const observer = new ResizeObserver(resized);
    observer.observe(this.#column);
    observer.observe(scroller);
    this.#screen.signal.addEventListener("abort", () => observer.disconnect());
  }

  #scrollToEnd() {
    this.#atEnd = true;
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }

  #refreshCommands = coalesce(async () => {
    this.#composer.commands = await listCommands();
  });

  #refreshChanges = coalesce(async () => {
    /** @type {ChangedTurn[]} */
    const turns = await request("GET", `${this.#path}/changes`);
    const files = new Set(turns.flatMap((turn) => turn.paths)).size;
    fill(this.#changes, "Changes", files > 0 && badge(count(files, "file")));
    this.#changes.hidden = false;
  });

  #refresh = coalesce(async () => {
    /** @type {Status} */
    const status = await request("GET", this.#path);
    if (this.#screen.signal.aborted) return;
    this.#screen.setTitle(status.title || "Conversation");
    this.#settings.show(status);
    this.#composer.setRunning(status.running);
    this.#working.hidden = !status.running || status.questions.length > 0;
    fill(this.#waiting, this.#steering.map((text) => h("li", {}, badge("steering"), text)), status.queued.map((text) => h("li", {}, badge("queued"), text)));
    this.#drawQuestions(status);
    this.#drawPlan(status);
    this.#drawMeters(status);
  });

  /** @param {Status} status */
  #drawQuestions({ questions }) {
    for (const [id, card] of this.#cards) {
      if (questions.some((q) => q.id === id)) continue;
      if (card.contains(document.activeElement)) this.#composer.focus();
      card.remove();
      this.#cards.delete(id);
    }
    for (const question of questions.filter((q) => !this.#cards.has(q.id))) {
      const card = this.#questions.appendChild(questionCard(this.#path, question, this.#screen.me.workspace, this.#refresh));
      this.#cards.set(question.id, card);
      announce(`A question waits: ${question.reason}`);
      this.#scrollToEnd();
      // The card takes the focus, and not its button, so that a stray Enter allows nothing.
      if (!(/** @type {HTMLInputElement | null} */ (document.activeElement)?.value)) card.focus({ preventScroll: true });
    }
  }

  /** @param {Status} status */
  #drawPlan({ plan }) {
    const [summary, list] = this.#plan.children;
    const done = plan.filter((step) => step.status === "done").length;
    this.#plan.hidden = plan.length === 0;
    fill(summary, h("b", {}, `Plan ${done}/${plan.length}`), h("span", { class: "subject" }, plan.find((step) => step.status !== "done")?.text ?? "All done"));
    fill(list, plan.map((step) => h("li", { class: step.status }, h("span", { class: "visually-hidden" }, `${step.status}: `), step.text)));
  }

  /** @param {Status} status */
  #drawMeters({ context_tokens: used, context_window: size, usage }) {
    fill(this.#meters,
      size > 0 && h("span", {}, h("progress", { max: size, value: used, "aria-label": "Context used" }), `Context ${short(used)} of ${short(size)}`),
      usage.requests > 0 && h("span", {}, `${short(usage.input_tokens + usage.output_tokens)} tokens · ${usage.cost_usd === null ? "cost unknown" : money(usage.cost_usd)}`));
  }

  /** @param {import("./settings.js").Choice} choice */
  async #choose(choice) {
    if (this.#path) await request("PATCH", this.#path, choice);
    else Object.assign(this.#choice, choice);
  }

  /** @param {Prompt} prompt */
  async #submit(prompt) {
    const path = () => {
      if (!this.#path) throw new Error("This conversation has no turns yet.");
      return this.#path;
    };
    await dispatch(prompt.text, { me: this.#screen.me, path, send: (text) => this.#send({ ...prompt, text }) });
    if (this.#path) void this.#refresh();
  }

  /** @param {Prompt} prompt */
  async #send(prompt) {
    if (!this.#path) return startConversation(prompt, this.#choice);
    /** @type {{queued: boolean}} */
    const { queued } = await request("POST", `${this.#path}/prompts`, prompt);
    if (queued && prompt.steer && !prompt.text.startsWith("/")) this.#steering.push(prompt.text);
    this.#scrollToEnd();
  }

  async #stop() {
    /** @type {{unsent: string[]}} */
    const { unsent } = await request("POST", `${this.#path}/interrupt`);
    return unsent;
  }
}

/**
 * Starts a conversation with a prompt, and goes there.
 * @param {Partial<Prompt>} prompt
 * @param {import("./settings.js").Choice} [choice]
 */
export async function startConversation(prompt, choice = {}) {
  /** @type {Status} */
  const { id } = await request("POST", "/sessions", choice);
  await request("POST", `/sessions/${id}/prompts`, prompt);
  location.hash = `#/c/${id}`;
}
