// The list of conversations, and the links to the other screens.

import { coalesce, request } from "./api.js";
import { badge, fill, h, icon, iconButton, load, openDialog } from "./dom.js";
import { when } from "./format.js";
import { code } from "./render.js";

/** @import {Listed, Me} from "./types.js" */

/** @param {string} theme "light", "dark", or both to follow the system. */
function setTheme(theme) {
  localStorage.setItem("theme", theme);
  document.documentElement.style.colorScheme = theme;
}

function themePicker() {
  const themes = { "light dark": "System theme", light: "Light", dark: "Dark" };
  const picker = h("select", { "aria-label": "Theme" }, Object.entries(themes).map(([value, label]) => h("option", { value }, label)));
  picker.onchange = () => setTheme(picker.value);
  setTheme((picker.value = localStorage.getItem("theme") ?? "light dark"));
  return picker;
}

function showLink() {
  openDialog("Add a device", load(h("div", { class: "stack" }), async () => {
    /** @type {{path: string}} */
    const { path } = await request("POST", "/links");
    return [h("p", {}, "This link signs one more browser in as you, once. If that browser knows the server by another address, put that in."), code(location.origin + path, "text")];
  }));
}

export class Sidebar {
  /** Set while a question waits in any conversation. */
  asking = false;
  #search = h("input", { type: "search", "aria-label": "Search conversations", placeholder: "Search", title: "Search (Ctrl+K)", oninput: () => this.refresh() });
  #list = h("ul", { class: "conversations", "aria-label": "Conversations" }, h("li", { class: "state" }, "Loading…"));
  #drawn = "";

  /** @param {Me} me */
  constructor(me) {
    this.element = h("nav", { id: "sidebar", "aria-label": "Main" },
      h("div", { class: "brand" }, h("img", { src: "/page/icon.svg", alt: "" }),
        h("div", {}, h("b", {}, "mentask"), h("span", { class: "muted", title: me.workspace }, me.workspace.split("/").pop(), !me.owner && ` · ${me.name}`)),
        iconButton("close", "Close the menu", () => this.setOpen(false), "quiet narrow-only")),
      h("a", { href: "#/" }, icon("plus"), "New conversation"),
      h("a", { href: "#/tools" }, icon("toolbox"), "Toolbox"),
      me.owner && h("a", { href: "#/trust" }, icon("trust"), "Trust"),
      h("a", { href: "#/usage" }, icon("usage"), "Usage"),
      this.#search, this.#list,
      h("div", { class: "foot" }, themePicker(), me.owner && h("button", { class: "quiet", onclick: showLink }, "Add a device")));
    this.element.onclick = (event) => {
      if (event.target instanceof Element && event.target.closest("a")) this.setOpen(false);
    };
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && document.body.classList.contains("menu-open")) this.setOpen(false);
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.setOpen(true);
      this.#search.focus();
    });
  }

  /**
   * On a narrow screen the sidebar takes the place of the main part.
   * @param {boolean} open
   */
  setOpen(open) {
    document.body.classList.toggle("menu-open", open);
    (open ? this.element.querySelector("button") : document.getElementById("main"))?.focus();
  }

  markCurrent() {
    const here = location.hash || "#/";
    for (const link of this.element.querySelectorAll("a")) link.ariaCurrent = here === link.hash || here.startsWith(`${link.hash}/`) ? "page" : null;
  }

  refresh = coalesce(async () => {
    const query = this.#search.value.trim();
    /** @type {Listed[]} */
    const listed = await request("GET", `/sessions?q=${encodeURIComponent(query)}`);
    const all = listed.filter((c) => c.messages > 0 || c.running);
    this.asking = all.some((c) => c.asking);
    document.dispatchEvent(new Event("listed"));
    const state = JSON.stringify([query, all]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const focused = this.#list.querySelector(":focus")?.getAttribute("href");
    fill(this.#list, all.length === 0 && h("li", { class: "state" }, query ? "No conversation has those words." : "No conversations yet."),
      all.map((c) => h("li", {}, h("a", { href: `#/c/${c.id}` },
        h("span", { class: "title" }, c.title || "Untitled"),
        c.asking ? badge("asks", "warn") : c.running ? badge("working", "good") : h("span", { class: "muted" }, when(c.updated)),
        c.snippet && h("span", { class: "muted snippet" }, c.snippet)))));
    [...this.#list.querySelectorAll("a")].find((link) => link.hash === focused)?.focus();
    this.markCurrent();
  });
}
