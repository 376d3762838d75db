// Builds elements. A string child is always text, never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: never) => unknown)>} Attributes */

/** @param {(Child | Child[])[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.flat().filter(Boolean));

/**
 * Makes an element. An attribute whose value is a function, such as onclick, is a listener.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...present(children));
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

const iconPaths = {
  menu: "M4 7h16M4 12h16M4 17h16",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  send: "M12 19V5M6 11l6-6 6 6",
  down: "M12 5v14M6 13l6 6 6-6",
  stop: "M7 7h10v10H7z",
  attach: "M19 11l-7 7a4.5 4.5 0 0 1-6.4-6.4l7.5-7.5a3 3 0 0 1 4.3 4.3l-7.5 7.5a1.5 1.5 0 0 1-2.2-2.2l6.8-6.8",
  toolbox: "M4 8h16v11H4zM9 8V5h6v3M4 13h16M12 12v3",
  trust: "M12 3l7 3v5c0 5-3 8-7 10-4-2-7-5-7-10V6zM9 12l2 2 4-4",
  usage: "M5 20v-8M12 20V5M19 20V9",
};

/** @param {keyof typeof iconPaths} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", iconPaths[name]);
  return svg;
}

/**
 * @param {keyof typeof iconPaths} name
 * @param {string} label
 * @param {() => void} onclick
 * @param {string} [style]
 */
export function iconButton(name, label, onclick, style = "quiet") {
  return h("button", { type: "button", class: `icon ${style}`, "aria-label": label, title: label, onclick }, icon(name));
}

/** @param {unknown} error */
export function problem(error) {
  const text = error instanceof Error ? error.message : String(error);
  return h("p", { class: "problem", role: "alert" }, text);
}

/**
 * Makes a button that ignores clicks while its work runs, and shows a failure below its row.
 * @param {string} label
 * @param {() => Promise<unknown>} work
 * @param {string} [style]
 */
export function action(label, work, style) {
  /** @type {HTMLElement | undefined} */
  let failure;
  const button = h("button", { type: "button", class: style }, label);
  button.onclick = async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true"; // "disabled" would drop the keyboard's focus
    failure?.remove();
    await work().catch((error) => button.parentElement?.after((failure = problem(error))));
    button.ariaDisabled = null;
  };
  return button;
}

/**
 * Shows in an element what draw returns, or that it is loading, or why it failed.
 * @param {HTMLElement} element
 * @param {(reload: () => Promise<void>) => Promise<Child[]>} draw
 */
export function load(element, draw) {
  const reload = async () => {
    const hadFocus = element.contains(document.activeElement);
    try {
      fill(element, await draw(reload));
    } catch (error) {
      fill(element, h("div", { class: "state" }, problem(error), action("Try again", reload)));
    }
    if (hadFocus) {
      element.tabIndex = -1;
      element.focus({ preventScroll: true });
    }
  };
  fill(element, h("p", { class: "state loading", role: "status" }, "Loading…"));
  void reload();
  return element;
}

/**
 * Makes a details element whose content is built when it is first opened.
 * @param {Child[]} summary
 * @param {() => Child[]} content
 * @param {boolean} [open]
 */
export function fold(summary, content, open = false) {
  const details = h("details", { class: "fold", open }, h("summary", {}, summary));
  const build = () => details.append(h("div", { class: "stack" }, content()));
  if (open) build();
  else details.addEventListener("toggle", build, { once: true });
  return details;
}

/**
 * Opens a modal dialog, which Escape closes.
 * @param {string} title
 * @param {HTMLElement} content
 */
export function openDialog(title, content) {
  const dialog = h("dialog", { "aria-label": title });
  dialog.onclose = () => dialog.remove();
  dialog.append(h("div", { class: "bar" }, h("h2", {}, title), iconButton("close", "Close", () => dialog.close())), content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * @param {string} title
 * @param {string} text
 */
export function empty(title, text) {
  return h("div", { class: "state" }, h("h2", {}, title), h("p", {}, text));
}

/**
 * @param {string} text
 * @param {"" | "good" | "warn" | "bad"} [tone]
 */
export function badge(text, tone = "") {
  return h("span", { class: `badge ${tone}` }, text);
}

/**
 * Has a screen reader read out the text.
 * @param {string} text
 */
export function announce(text) {
  fill(/** @type {HTMLElement} */ (document.getElementById("announcer")), text);
}
