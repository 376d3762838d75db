// These functions run inside the page. What they throw is told to the model.

const controls = "a[href], button, input, select, textarea, summary, [role=button], [role=link], [role=tab], [contenteditable]";

/** @param {Element} e @returns {boolean} */
const isVisible = (e) => e.checkVisibility({ visibilityProperty: true });

/** @param {string | null | undefined} text @returns {string} */
const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** What a user would call an element. @param {Element} e @returns {string[]} */
function namesOf(e) {
  const labels = [...(e.labels ?? [])].map((label) => label.innerText);
  const caption = e.matches("input[type=submit], input[type=button]") ? e.value : e.innerText;
  return [e.getAttribute("aria-label"), ...labels, e.getAttribute("placeholder"), caption].map(tidy).filter(Boolean);
}

/** Finds a control by its name, then anything by CSS selector, then by text. @param {string} target @returns {Element} */
function find(target) {
  const visible = (selector) => [...document.querySelectorAll(selector)].filter(isVisible);
  const named = (e) => namesOf(e).some((name) => name.toLowerCase() === tidy(target).toLowerCase());
  const innermost = (e) => named(e) && ![...e.children].some(named);
  let found = visible(controls).filter(named);
  if (!found.length && CSS.supports(`selector(${target})`)) found = visible(target);
  if (!found.length) found = visible("body *").filter(innermost);
  if (!found.length) throw `nothing visible matches ${JSON.stringify(target)}`;
  found[0].scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return found[0];
}

/** @param {string} target @returns {void} */
function waitFor(target) {
  if (!tidy(document.body.innerText).includes(tidy(target))) find(target);
}

/** @param {string} target @returns {{x: number, y: number}} */
function centre(target) {
  const e = find(target);
  const box = e.getClientRects()[0] ?? e.getBoundingClientRect();
  const point = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  const top = document.elementFromPoint(point.x, point.y);
  if (e.disabled) throw `${target} is disabled`;
  if (!e.contains(top) && top?.closest("label")?.control !== e) throw `${target} is covered by ${top ? selectorOf(top) : "the window's edge"}`;
  return point;
}

/**
 * Chooses an option of a list, or makes a field ready for typing and returns true.
 * @param {string} target @param {string} text @returns {boolean}
 */
function enter(target, text) {
  const e = find(target);
  if (e.matches("select")) {
    const option = [...e.options].find((o) => tidy(o.text) === text || o.value === text);
    if (!option) throw `${target} has no option ${JSON.stringify(text)}`;
    option.selected = true;
    for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, { bubbles: true }));
    return false;
  }
  if (!e.matches(":read-write")) throw `${target} takes no text`;
  e.focus();
  document.execCommand("selectAll");
  return true;
}

/** @param {Element} e @returns {string} */
function selectorOf(e) {
  const name = e.getAttribute("name");
  return e.localName + (e.id ? `#${CSS.escape(e.id)}` : name ? `[name=${JSON.stringify(name)}]` : "");
}

/** @returns {string} */
function describe() {
  const [maxCharacters, maxControls] = [8000, 60];
  const text = (document.body?.innerText ?? "").replace(/\n{2,}/g, "\n").trim();
  const all = [...document.querySelectorAll(controls)].filter(isVisible);
  const lines = all.slice(0, maxControls).map((e) => `${selectorOf(e)} ${JSON.stringify((namesOf(e)[0] ?? "").slice(0, 60))}`);
  if (all.length > maxControls) lines.push(`[${all.length - maxControls} more]`);
  const shown = text.length > maxCharacters ? `${text.slice(0, maxCharacters)}\n[the rest is left out]` : text;
  return `${document.title} (${location.href})\n\nText:\n${shown}\n\nControls:\n${lines.join("\n") || "(none)"}`;
}
