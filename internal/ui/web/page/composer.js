// The box that prompts are written in, with its attachments and its menu of commands.

import { badge, fill, h, iconButton, problem } from "./dom.js";

/** @import {Command, Prompt} from "./types.js" */

// Base64 adds a third, and the server takes 24 MB.
const maxAttachedBytes = 17 << 20;

/**
 * @param {File} file
 * @returns {Promise<{name: string, data: string}>}
 */
function encode(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, data: String(reader.result).split("base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

export class Composer {
  /** @type {Command[]} */
  commands = [];
  /** @type {File[]} */
  #files = [];
  /** @type {Command[]} */
  #matches = [];
  #chosen = 0;
  #running = false;
  #sending = false;
  #failure = h("div");
  #chips = h("div", { class: "row" });
  #menu = h("ul", { id: "commands", class: "menu", role: "listbox", "aria-label": "Commands", tabindex: -1, hidden: true });
  #buttons = h("div", { class: "send" });
  #text = h("textarea", { id: "prompt", rows: 1, "aria-label": "Prompt", "aria-controls": "commands", "aria-autocomplete": "list" });
  #draftKey;
  #handlers;

  /**
   * @param {string} draftKey The draft's key in sessionStorage, where it survives a reload.
   * @param {HTMLElement[]} settings
   * @param {{send: (prompt: Prompt) => Promise<void>, stop: () => Promise<string[]>}} handlers Its stop() returns the prompts that waited.
   */
  constructor(draftKey, settings, handlers) {
    this.#draftKey = draftKey;
    this.#handlers = handlers;
    this.#text.value = sessionStorage.getItem(draftKey) ?? "";
    this.#text.oninput = () => this.#changed();
    this.#text.onkeydown = (event) => this.#key(event);
    this.#text.onblur = () => this.#closeMenu();
    this.#menu.onmousedown = (event) => event.preventDefault(); // keeps the focus in the text
    this.#text.onpaste = (event) => {
      if (!event.clipboardData?.types.includes("text/plain")) this.#attach(event, event.clipboardData?.files);
    };
    const picker = h("input", { type: "file", multiple: true, hidden: true });
    picker.onchange = (event) => {
      this.#attach(event, picker.files);
      picker.value = "";
    };
    this.element = h("div", { class: "composer" }, this.#menu, this.#failure, this.#chips, this.#text,
      h("div", { class: "controls" }, iconButton("attach", "Attach a picture or a text file", () => picker.click()), picker, settings, this.#buttons));
    this.element.ondragover = (event) => event.preventDefault();
    this.element.ondrop = (event) => this.#attach(event, event.dataTransfer?.files);
    this.#drawButtons();
    requestAnimationFrame(() => this.#changed());
  }

  /** Focuses the text, except on a touch screen, where that would open the keyboard. */
  focus() {
    if (!matchMedia("(pointer: coarse)").matches) this.#text.focus();
  }

  /** @param {boolean} running */
  setRunning(running) {
    if (running === this.#running) return;
    this.#running = running;
    const hadFocus = this.#buttons.contains(document.activeElement);
    this.#drawButtons();
    if (hadFocus) this.focus();
  }

  /** @param {unknown} error */
  fail(error) {
    fill(this.#failure, problem(error));
  }

  /** @param {string} text */
  submit(text) {
    this.#text.value = text;
    return this.#send(false);
  }

  #drawButtons() {
    this.#text.placeholder = this.#running ? "Steer this turn, or queue the next" : "Ask for something, or type /";
    fill(this.#buttons,
      this.#running && h("button", { type: "button", title: "Send after this turn (Alt+Enter)", onclick: () => this.#send(false) }, "Queue"),
      this.#running && iconButton("stop", "Stop (Escape)", () => this.#stop(), "stop"),
      iconButton("send", this.#running ? "Steer (Enter)" : "Send (Enter)", () => this.#send(true), "primary"));
  }

  #changed() {
    const text = this.#text;
    sessionStorage.setItem(this.#draftKey, text.value);
    text.style.height = "0";
    text.style.height = `${text.scrollHeight}px`;
    this.#matches = /^\/\S*$/.test(text.value) ? this.commands.filter((c) => c.name.startsWith(text.value.slice(1))) : [];
    this.#drawMenu(Math.max(0, this.#matches.findIndex((c) => `/${c.name}` === text.value)));
  }

  /** @param {number} chosen */
  #drawMenu(chosen) {
    this.#chosen = chosen;
    this.#menu.hidden = this.#matches.length === 0;
    fill(this.#menu, this.#matches.map((c, i) => h("li", { id: `command-${i}`, role: "option", "aria-selected": String(i === chosen), onclick: () => this.#complete(c) },
      h("b", {}, `/${c.name} ${c.hint ?? ""}`), h("span", { class: "muted" }, c.description))));
    if (this.#menu.hidden) this.#text.removeAttribute("aria-activedescendant");
    else this.#text.setAttribute("aria-activedescendant", `command-${chosen}`);
    this.#menu.children[chosen]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Command} command */
  #complete(command) {
    this.#text.value = `/${command.name} `;
    this.#text.focus();
    this.#changed();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.isComposing || event.shiftKey) return;
    const { key } = event;
    const total = this.#matches.length;
    const command = this.#matches[this.#chosen];
    if (command && (key === "ArrowDown" || key === "ArrowUp")) this.#drawMenu((this.#chosen + (key === "ArrowDown" ? 1 : total - 1)) % total);
    else if (command && (key === "Tab" || (key === "Enter" && this.#text.value !== `/${command.name}`))) this.#complete(command);
    else if (command && key === "Escape") this.#closeMenu();
    else if (key === "Escape" && this.#running) void this.#stop();
    else if (key === "Enter" && !matchMedia("(pointer: coarse)").matches) void this.#send(!event.altKey);
    else return;
    event.preventDefault();
  }

  #closeMenu() {
    this.#matches = [];
    this.#drawMenu(0);
  }

  /**
   * @param {Event} event
   * @param {FileList | null | undefined} files
   */
  #attach(event, files) {
    if (!files?.length) return;
    event.preventDefault();
    const all = [...this.#files, ...files];
    if (all.reduce((sum, file) => sum + file.size, 0) > maxAttachedBytes) this.fail(`Attachments may have ${maxAttachedBytes >> 20} MB in all.`);
    else this.#setFiles(all);
  }

  /** @param {File[]} files */
  #setFiles(files) {
    this.#files = files;
    this.#chips.querySelectorAll("img").forEach((picture) => URL.revokeObjectURL(picture.src));
    fill(this.#chips, files.map((file) => h("span", { class: "chip" },
      file.type.startsWith("image/") && h("img", { src: URL.createObjectURL(file), alt: "" }), badge(file.name),
      iconButton("close", `Remove ${file.name}`, () => {
        this.#setFiles(files.filter((other) => other !== file));
        this.focus();
      }))));
  }

  /**
   * Sends the draft, and clears it only once the server has accepted it.
   * @param {boolean} steer
   */
  async #send(steer) {
    const text = this.#text.value;
    if (this.#sending || (!text.trim() && this.#files.length === 0)) return;
    this.#sending = true;
    fill(this.#failure);
    try {
      await this.#handlers.send({ text, steer, files: await Promise.all(this.#files.map(encode)) });
      if (this.#text.value.startsWith(text)) this.#text.value = this.#text.value.slice(text.length);
      this.#setFiles([]);
    } catch (error) {
      this.fail(error);
    }
    this.#sending = false;
    this.#changed();
  }

  async #stop() {
    try {
      const unsent = await this.#handlers.stop();
      this.#text.value = [...unsent, this.#text.value].filter(Boolean).join("\n\n");
      this.#changed();
    } catch (error) {
      this.fail(error);
    }
  }
}
