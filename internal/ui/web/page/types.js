// The JSON of the API, as far as the page reads it. /api/v1/openapi.json describes all of it.

/** @typedef {{name: string, mode: string, owner: boolean, default_mode: string, default_model: string, workspace: string, version: string, suggestions: string[]}} Me */
/** @typedef {{id: string, title: string, messages: number, updated: string, snippet: string, running: boolean, asking: boolean}} Listed */
/** @typedef {{text: string, status: "pending" | "active" | "done"}} Step */
/** @typedef {{day?: string, model?: string, requests: number, input_tokens: number, cached_tokens: number, output_tokens: number, cost_usd: number | null}} Totals */
/** @typedef {{name: string, kind: string, description: string, hint?: string}} Command */
/** @typedef {{text: string, files: {name: string, data: string}[], steer: boolean}} Prompt */

/**
 * @typedef {object} Status
 * @property {string} id
 * @property {string} title
 * @property {string} mode
 * @property {string} model
 * @property {boolean} running
 * @property {string[]} queued
 * @property {Question[]} questions
 * @property {Step[]} plan
 * @property {number} context_tokens
 * @property {number} context_window
 * @property {Totals} usage
 */

/**
 * @typedef {object} AgentEvent
 * @property {string} type
 * @property {string} [parent]
 * @property {string} [session]
 * @property {string} [id]
 * @property {string} [kind]
 * @property {string} [text]
 * @property {string} [reason]
 * @property {string} [name]
 * @property {string} [tool]
 * @property {string} [call]
 * @property {string} [title]
 * @property {string} [subject]
 * @property {string} [tool_kind]
 * @property {Record<string, unknown>} [arguments]
 * @property {string} [content]
 * @property {string} [diff]
 * @property {string[]} [files]
 * @property {boolean} [is_error]
 * @property {boolean} [refused]
 * @property {number} [ms]
 */

/** @typedef {{events: AgentEvent[], earlier: number, last: number}} History */

/**
 * @typedef {object} Question
 * @property {string} id
 * @property {string} tool
 * @property {string} reason
 * @property {string} [call]
 * @property {string[]} [options]
 * @property {string} [command]
 * @property {string} [diff]
 * @property {string} [source]
 * @property {string[]} [reads]
 * @property {string[]} [writes]
 * @property {string[]} [hosts]
 * @property {string[]} [capabilities]
 * @property {string[]} [always]
 * @property {boolean} [trusts_folder]
 */

/** @typedef {{id: string, prompt?: string, started: string, paths: string[]}} ChangedTurn */
/** @typedef {{path: string, reason: string}} Remark */
/** @typedef {{digest: string, turns: {prompt?: string}[], changes: {path: string, action: string}[] | null, conflicts: (Remark & {diff?: string, mergeable: boolean})[] | null, left: Remark[] | null, head_moved?: string}} UndoPlan */

/** @typedef {{type?: string | string[], description?: string, enum?: unknown[], default?: unknown, items?: Schema, properties?: Record<string, Schema>, required?: string[]}} Schema */
/** @typedef {{made_tokens: number, turns: number, spent_tokens: number, tokens_without: number | null, saved_tokens: number | null}} Saving */
/** @typedef {{name: string, scope: string, status: string, reason?: string, description: string, allow: string[], hooks?: string[], timeout?: string, schema?: Schema, calls: number, failures: number, saving: Saving}} Plugin */
/** @typedef {{name: string, template: string, input: object, status: string, runs: number}} Routine */
/** @typedef {{version: number, saved: string, current: boolean, diff: string}} Version */
/** @typedef {{started: string, tokens: number, used: boolean}} Use */
/** @typedef {Plugin & {files: {name: string, text: string}[], versions: Version[], routines: Routine[], routines_digest: string, uses: Use[]}} PluginDetails */

/** @typedef {{kind: string, name: string, summary: string, content?: string, diff?: string, approved: boolean, digest: string}} TrustItem */
/** @typedef {{folder: string, trusted: boolean, problem?: string, items: TrustItem[], rules: string[]}} Trust */

export {};
