// Starts the page, and shows the screen that the address names.

import { request } from "./api.js";
import { Conversation } from "./conversation.js";
import { empty, fill, h, iconButton, load } from "./dom.js";
import { pluginScreen } from "./plugin.js";
import { Sidebar } from "./sidebar.js";
import { toolboxScreen } from "./toolbox.js";
import { trustScreen } from "./trust.js";
import { usageScreen } from "./usage.js";

/** @import {Me} from "./types.js" */

/**
 * @typedef {object} Screen
 * @property {Me} me
 * @property {AbortSignal} signal Aborts when another screen takes its place.
 * @property {HTMLElement} bar Holds the title, and takes buttons.
 * @property {(title: string, ...content: HTMLElement[]) => void} show
 * @property {(title: string) => void} setTitle
 * @property {() => void} refreshList
 */

const pollMilliseconds = 5000;
const main = /** @type {HTMLElement} */ (document.getElementById("main"));

/** @param {Screen} screen */
function route(screen) {
  const [, section = "", name = ""] = location.hash.split("/");
  /**
   * @param {string} title
   * @param {Parameters<typeof load>[1]} draw
   */
  const sheet = (title, draw) => {
    const scroller = h("div", { class: "scroller", tabindex: 0, role: "region", "aria-label": title }, load(h("div", { class: "sheet" }), draw));
    screen.show(title, scroller);
    main.focus();
  };
  if (section === "" || section === "c") new Conversation(screen, name);
  else if (section === "tools" && name) sheet(name, pluginScreen(screen.me, name));
  else if (section === "tools") sheet("Toolbox", toolboxScreen);
  else if (section === "trust") sheet("Trust", trustScreen);
  else if (section === "usage") sheet("Usage", usageScreen());
  else sheet("Not found", async () => [empty("There is no such screen", "Choose one from the menu.")]);
}

/** @param {Me} me */
function start(me) {
  const sidebar = new Sidebar(me);
  main.before(h("button", { class: "skip", onclick: () => (document.getElementById("prompt") ?? main).focus() }, "Skip to the content"), sidebar.element);
  const heading = h("h1");
  const updateTabTitle = () => (document.title = `${sidebar.asking ? "(?) " : ""}${heading.textContent} · mentask`);
  /** @param {string} title */
  const setTitle = (title) => {
    heading.textContent = title;
    updateTabTitle();
  };
  let currentScreen = new AbortController();
  const navigate = () => {
    currentScreen.abort();
    currentScreen = new AbortController();
    document.querySelector("dialog")?.close();
    const bar = h("header", { class: "bar" }, iconButton("menu", "Menu", () => sidebar.setOpen(true), "quiet narrow-only"), heading);
    route({ me, bar, setTitle, signal: currentScreen.signal, refreshList: sidebar.refresh, show(title, ...content) {
      setTitle(title);
      fill(main, bar, content);
    } });
    sidebar.markCurrent();
    void sidebar.refresh();
  };
  window.addEventListener("hashchange", navigate);
  document.addEventListener("listed", updateTabTitle);
  setInterval(() => {
    void sidebar.refresh();
    document.dispatchEvent(new Event("polled"));
  }, pollMilliseconds);
  navigate();
}

load(main, async () => {
  /** @type {Me} */
  const me = await request("GET", "/me");
  setTimeout(start, 0, me); // after load has emptied the element
  return [];
});
