// Shows a unified diff, file by file.

import { h } from "./dom.js";
import { count, reveal } from "./format.js";

/** @typedef {{kind: "added" | "removed" | "same" | "note", number?: number, text: string}} Line */
/** @typedef {{path: string, lines: Line[]}} FileDiff */

const linesAtOnce = 200;

/**
 * Counts down each hunk's lines, since a removed line can look like the next file's header.
 * @param {string} text
 */
function parse(text) {
  /** @type {FileDiff[]} */
  const files = [{ path: "", lines: [] }];
  let [oldLeft, newLeft, oldNumber, newNumber] = [0, 0, 0, 0];
  for (const line of text.replace(/\n$/, "").split("\n")) {
    const file = files[files.length - 1];
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
    if (line[0] === "+" && newLeft > 0) {
      newLeft--;
      file.lines.push({ kind: "added", number: newNumber++, text: line });
    } else if (line[0] === "-" && oldLeft > 0) {
      oldLeft--;
      file.lines.push({ kind: "removed", number: oldNumber++, text: line });
    } else if (line[0] === " " && oldLeft > 0) {
      [oldLeft, newLeft, oldNumber] = [oldLeft - 1, newLeft - 1, oldNumber + 1];
      file.lines.push({ kind: "same", number: newNumber++, text: line });
    } else if (hunk) {
      [oldNumber, oldLeft, newNumber, newLeft] = hunk.slice(1).map((n) => Number(n ?? 1));
      if (file.lines.length > 0) file.lines.push({ kind: "note", text: "⋯" });
    } else if (line.startsWith("--- ")) {
      files.push({ path: line.slice(4).replace(/^a\//, ""), lines: [] });
    } else if (line.startsWith("+++ ")) {
      if (line !== "+++ /dev/null") file.path = line.slice(4).replace(/^b\//, "");
    } else {
      file.lines.push({ kind: "note", text: line });
    }
  }
  return files.filter((file) => file.path || file.lines.length > 0);
}

/** @param {Line[]} lines */
function tally(lines) {
  /** @param {Line["kind"]} kind */
  const total = (kind) => lines.filter((line) => line.kind === kind).length;
  return h("span", { class: "tally" }, h("span", { class: "good" }, `+${total("added")}`), " ", h("span", { class: "bad" }, `−${total("removed")}`));
}

/** @param {string} text */
export const diffTally = (text) => tally(parse(text).flatMap((file) => file.lines));

/**
 * @param {FileDiff} file
 * @param {number} firstLines
 */
function fileView({ path, lines }, firstLines) {
  const rows = h("div", { class: "lines" });
  const more = h("button", { type: "button", class: "quiet more" });
  /** @param {number} upTo */
  const show = (upTo) => {
    for (const line of lines.slice(rows.childElementCount, upTo)) {
      const text = line.kind === "note" ? line.text : `${line.text[0]} ${line.text.slice(1)}`;
      rows.append(h("div", { class: line.kind, "data-number": line.number }, reveal(text.replace(/\r$/, "␍"))));
    }
    more.textContent = `Show more (${count(lines.length - upTo, "line")} left)`;
    more.hidden = upTo >= lines.length;
  };
  more.onclick = () => show(Math.max(linesAtOnce, rows.childElementCount * 5));
  show(firstLines);
  return h("div", { class: "diff" }, path && h("div", { class: "file" }, h("span", {}, reveal(path)), tally(lines)), rows, more);
}

/**
 * @param {string} text
 * @param {number} [firstLines] How many lines of each file show before a click.
 */
export const diff = (text, firstLines = linesAtOnce) => h("div", { class: "stack" }, parse(text).map((file) => fileView(file, firstLines)));
