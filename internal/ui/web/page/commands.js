// The slash commands that the page handles itself. The server expands skills and custom commands, and runs plugins.

import { request } from "./api.js";
import { showChanges, showUndo } from "./changes.js";

/** @import {Command, Me} from "./types.js" */
/** @typedef {{me: Me, path: () => string, send: (text: string) => Promise<void>}} Context Its path() gives the conversation's API path, and throws before the first prompt. */
/** @typedef {Command & {run: (context: Context, words: string) => unknown}} PageCommand */

/**
 * @param {string} name
 * @param {string} description
 * @param {PageCommand["run"]} run
 * @param {string} [hint]
 * @returns {PageCommand}
 */
const command = (name, description, run, hint) => ({ name, description, run, hint, kind: "page" });

/** @param {string} hash */
const goTo = (hash) => () => (location.hash = hash);

export const pageCommands = [
  command("clear", "start a new conversation", goTo("#/")),
  command("compact", "summarise the conversation to free context", (c, focus) => request("POST", `${c.path()}/compact`, { focus }), "[FOCUS]"),
  command("diff", "show what each turn changed", (c) => showChanges(c.path(), c.me)),
  command("forge", "have a new tool written, checked and loaded", (c, what) => c.send(`Forge a reusable tool with forge_plugin: ${what}`), "WHAT"),
  command("keep", "keep the last job's command or program as a tool", (c, words) => request("POST", `${c.path()}/keep`, { words }), "NAME"),
  command("plugins", "open the toolbox", goTo("#/tools")),
  command("redo", "make the changes that were undone again", (c) => showUndo(c.path(), "redo", c.me)),
  command("stats", "show usage", goTo("#/usage")),
  command("trust", "review what this folder would enable", goTo("#/trust")),
  command("undo", "take back the last turn's file changes", (c) => showUndo(c.path(), "undo", c.me)),
];

/**
 * Lists all commands. Where names clash, a skill or custom command wins, then the page's own, then a plugin.
 * @returns {Promise<Command[]>}
 */
export async function listCommands() {
  /** @type {Command[]} */
  const served = await request("GET", "/commands");
  const all = [...served.filter((c) => c.kind !== "plugin"), ...pageCommands, ...served];
  return all.filter((c, i) => all.findIndex((other) => other.name === c.name) === i);
}

/**
 * Sends text, or runs the page's command that it names. Text that starts with a path is a prompt.
 * @param {string} text
 * @param {Context} context
 */
export async function dispatch(text, context) {
  const [, name, words = ""] = /^\/([^\s/.]+)(?:\s+(.*))?$/s.exec(text.trimEnd()) ?? [];
  if (!name) return context.send(text);
  const found = (await listCommands()).find((c) => c.name.toLowerCase() === name.toLowerCase());
  const own = pageCommands.find((c) => c === found);
  if (!found && !words.includes("\n")) throw new Error(`There is no command /${name}. A leading space sends it to the model.`);
  if (!own) return context.send(text);
  if (own.hint && !own.hint.startsWith("[") && !words) throw new Error(`Write /${own.name} ${own.hint}.`);
  await own.run(context, words);
}
