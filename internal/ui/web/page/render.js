// Markdown and code. The server turns them into HTML, and this is the only file that inserts any.

import { coalesce, request } from "./api.js";
import { h } from "./dom.js";
import { reveal } from "./format.js";

/** @typedef {{text: string, language?: string}} Source Text with no language is Markdown. */

/** The elements that show plain text until the server has rendered them. @type {Map<HTMLElement, Source>} */
const waiting = new Map();

// A request's body may have 1 MB, and JSON may spend six bytes on a character.
const batchCharacters = 150_000;

/** Renders the waiting elements. After an outage, calling it again renders those that were left. */
export const renderWaiting = coalesce(async () => {
  await Promise.resolve(); // lets the caller add the rest of its batch
  while (waiting.size > 0) {
    /** @type {[HTMLElement, Source][]} */
    const batch = [];
    let size = 0;
    for (const entry of waiting) {
      if (size + entry[1].text.length > batchCharacters) break;
      size += entry[1].text.length;
      batch.push(entry);
    }
    /** @type {{html: string[]}} */
    const { html } = await request("POST", "/render", { sources: batch.map(([, source]) => source) });
    batch.forEach(([element, source], i) => {
      if (!waiting.has(element)) return;
      if (waiting.get(element) === source) waiting.delete(element);
      element.innerHTML = html[i]; // eslint-disable-line no-restricted-properties -- the server escapes all text in it
      element.classList.remove("plain");
      addCopyButtons(element);
    });
    // A growing reply is rendered whole each time, so a long one is rendered less often.
    if (waiting.size > 0) await new Promise((resume) => setTimeout(resume, 50 + size / 200));
  }
});

/** @param {HTMLElement} element */
function addCopyButtons(element) {
  if (!window.isSecureContext) return; // there is no clipboard
  for (const block of element.querySelectorAll(".code")) {
    const button = h("button", { type: "button", class: "copy" }, "Copy");
    button.onblur = () => (button.textContent = "Copy");
    button.onclick = async () => {
      button.textContent = await navigator.clipboard.writeText(block.querySelector("pre")?.textContent ?? "").then(() => "Copied", () => "Not copied");
    };
    block.append(button);
  }
}

/**
 * @param {HTMLElement} element
 * @param {Source} source
 */
export function render(element, source) {
  const tooLong = source.text.length > batchCharacters;
  if (tooLong || !element.firstElementChild) {
    element.textContent = source.text;
    element.classList.add("plain");
  }
  if (tooLong) waiting.delete(element);
  else waiting.set(element, source);
  void renderWaiting();
  return element;
}

/**
 * @param {string} text
 * @param {string} language A language's name, or a file's.
 */
export function code(text, language) {
  return render(h("div", { class: "source" }), { text: reveal(text.replaceAll("\r\n", "\n")), language });
}

/** @param {string} text */
export function output(text) {
  return h("pre", { class: "output", tabindex: 0 }, text);
}
