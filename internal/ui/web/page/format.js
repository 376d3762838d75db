// Numbers, times and untrusted text, formatted for people.

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** @param {number} n */
export const short = (n) => compact.format(n);

/** @param {number} dollars */
export const money = (dollars) => "$" + dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2);

/** @param {number} ms */
export const duration = (ms) => (ms < 1000 ? `${Math.ceil(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {Date} date */
export const day = (date) => date.toLocaleDateString(undefined, { month: "short", day: "numeric" });

/**
 * Gives the time of day for today, and else the day.
 * @param {string} time
 */
export function when(time) {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString(undefined, { timeStyle: "short" }) : day(date);
}

/**
 * Spells out the characters that could hide or reorder what a person is asked to approve.
 * @param {string} text
 */
export function reveal(text) {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Zl}\p{Zp}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu, (c) => `‹U+${c.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`);
}
