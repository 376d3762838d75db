// The choice of a conversation's mode and model.

import { request } from "./api.js";
import { fill, h, openDialog, action } from "./dom.js";

/** @import {Me} from "./types.js" */
/** @typedef {{mode?: string, model?: string}} Choice */

const modes = { readonly: "Read only", manual: "Ask first", auto: "Auto", full: "Full access" };

export class Settings {
  mode = h("select", { "aria-label": "Mode", title: "What runs without asking" });
  model = h("select", { "aria-label": "Model", title: "Model" });
  /** @type {string[]} */
  #known = [];
  #current;

  /**
   * @param {Me} me
   * @param {(choice: Choice) => Promise<void>} choose
   * @param {(error: unknown) => void} fail
   */
  constructor(me, choose, fail) {
    this.#current = { mode: me.default_mode, model: me.default_model };
    const allowed = Object.entries(modes).slice(0, me.owner ? undefined : Object.keys(modes).indexOf(me.mode) + 1);
    fill(this.mode, allowed.map(([value, label]) => h("option", { value }, label)));
    /** @param {Choice} choice */
    const apply = (choice) => choose(choice).then(() => this.show(choice)).finally(() => this.#draw());
    this.mode.onchange = () => apply({ mode: this.mode.value }).catch(fail);
    this.model.onchange = () => (this.model.value === "other" ? this.#askForModel(apply) : apply({ model: this.model.value }).catch(fail));
    this.#draw();
    request("GET", "/models").then((/** @type {{id: string}[]} */ models) => {
      this.#known = models.map((model) => model.id);
      this.#draw();
    }, () => {}); // a model can still be named
  }

  /** @param {Choice} choice */
  show({ mode = this.#current.mode, model = this.#current.model }) {
    if (mode === this.#current.mode && model === this.#current.model) return; // drawing would close an open list
    this.#current = { mode, model };
    this.#draw();
  }

  #draw() {
    const { mode, model } = this.#current;
    fill(this.model, [...new Set([model, ...this.#known])].map((id) => h("option", { value: id }, id || "Default model")), h("option", { value: "other" }, "Another…"));
    this.mode.value = mode;
    this.model.value = model;
  }

  /** @param {(choice: Choice) => Promise<void>} apply */
  #askForModel(apply) {
    this.#draw();
    const field = h("input", { "aria-label": "Model", placeholder: "PROVIDER:NAME", autofocus: true, autocapitalize: "off" });
    const use = action("Use it", () => apply({ model: field.value.trim() || undefined }).then(() => dialog.close()), "primary");
    field.onkeydown = (event) => event.key === "Enter" ? use.click() : undefined;
    const dialog = openDialog("Another model", h("div", { class: "stack" }, h("div", { class: "row" }, field, use)));
  }
}
