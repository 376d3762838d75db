// A form made from a JSON schema.

import { fill, h, problem } from "./dom.js";

/** @import {Schema} from "./types.js" */
/** @typedef {{control: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement, read: () => unknown, hint?: string}} Field Its read() gives undefined for a field left empty. */

/** @param {Schema | undefined} schema */
const typeOf = (schema) => [schema?.type].flat().find((type) => type !== "null");

/**
 * @param {string} name
 * @param {Schema} schema
 * @param {boolean} required
 * @returns {Field}
 */
function field(name, schema, required) {
  const type = typeOf(schema);
  const choices = schema.enum ?? (type === "boolean" ? [true, false] : undefined);
  if (choices) {
    const control = h("select", { required }, h("option", { value: "" }, "Not set"), choices.map((choice, value) => h("option", { value }, String(choice))));
    return { control, read: () => (control.value ? choices[Number(control.value)] : undefined) };
  }
  if (type === "integer" || type === "number") {
    const control = h("input", { type: "number", step: type === "integer" ? 1 : "any", required });
    return { control, read: () => (control.value ? control.valueAsNumber : undefined) };
  }
  const control = h("textarea", { rows: type === "string" ? 1 : 3, spellcheck: "false", autocapitalize: "off" });
  if (type === "string") return { control, read: () => (control.value || required ? control.value : undefined) };
  if (type === "array" && typeOf(schema.items) === "string") {
    return { control, hint: "One on each line.", read: () => (control.value || required ? control.value.split("\n").filter(Boolean) : undefined) };
  }
  control.required = required;
  return { control, hint: `JSON${type ? `: an ${type}` : ""}.`, read() {
    try {
      return control.value.trim() ? JSON.parse(control.value) : undefined;
    } catch (error) {
      throw new Error(`${name} is not JSON: ${/** @type {Error} */ (error).message}`);
    }
  } };
}

/**
 * @param {Schema} schema The schema of an object.
 * @param {string} label The submit button's text.
 * @param {(input: Record<string, unknown>) => Promise<void>} submit
 */
export function schemaForm({ properties = {}, required = [] }, label, submit) {
  const fields = Object.entries(properties).map(([name, schema]) => ({ name, schema, ...field(name, schema, required.includes(name)) }));
  const failure = h("div");
  const button = h("button", { class: "primary" }, label);
  const form = h("form", { class: "stack" },
    fields.map(({ name, schema, control, hint }) => {
      control.name = name;
      return h("label", {}, h("span", {}, h("b", {}, name), !required.includes(name) && h("span", { class: "muted" }, " optional")),
        control, h("span", { class: "muted" }, [schema.description, hint].filter(Boolean).join(" · ")));
    }),
    failure, h("div", { class: "row" }, button));
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    try {
      await submit(Object.fromEntries(fields.map(({ name, read }) => [name, read()])));
    } catch (error) {
      fill(failure, problem(error));
    }
    button.ariaDisabled = null;
  };
  return form;
}
