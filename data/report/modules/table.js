// Rows as a table.
import { aside, button, element } from "report/dom.js";
import { spellCount, spellField, UNMEASURED } from "report/spell.js";

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} key The field, whose name gives the unit.
 * @property {string} title
 * @property {(row: Item) => string | Node} [show] Instead of the field.
 * @property {string[]} [fields] What stands for it in CSV, if that is more than `key`.
 * @property {boolean} [text] Aligned left. Without `show`, strings are.
 */

const MORE_ROWS = 200;

/**
 * Shows the first rows, and more at the press of a button.
 * @template {object} Item
 * @param {string} label
 * @param {Column<Item>[]} columns
 * @param {Item[]} rows
 */
export function table(label, columns, rows, firstRows = 12) {
  if (!rows.length) return aside("None.");
  /** @type {(row: Item, column: Column<Item>) => Row[string]} */
  const field = (row, column) => /** @type {Row} */ (row)[column.key];
  /** @param {Column<Item>} column */
  const alignment = (column) =>
    (column.text ?? typeof field(rows[0], column) === "string") ? "text" : "number";
  /** @type {(row: Item, column: Column<Item>) => HTMLElement} */
  const cell = (row, column) => {
    const shown = column.show?.(row) ?? spellField(column.key, field(row, column));
    const classes = `${alignment(column)}${shown === UNMEASURED ? " unmeasured" : ""}`;
    return element("td", { class: classes, "data-field": column.key }, shown);
  };

  const titles = columns.map((column) =>
    element("th", { scope: "col", class: alignment(column) }, column.title),
  );
  const body = element("tbody");
  const more = button("", () => extend(MORE_ROWS));
  /** @param {number} count */
  function extend(count) {
    for (const row of rows.slice(body.rows.length, body.rows.length + count))
      body.append(element("tr", {}, ...columns.map((column) => cell(row, column))));
    const left = rows.length - body.rows.length;
    more.hidden = !left;
    more.textContent =
      left > MORE_ROWS ? `Show ${MORE_ROWS} of ${spellCount(left)} more` : `Show ${left} more`;
  }
  extend(rows.length > firstRows + 2 ? firstRows : rows.length);
  const head = element("thead", {}, element("tr", {}, ...titles));
  const whole = element("table", { "aria-label": label }, head, body);
  return element("div", {}, element("div", { class: "scroll" }, whole), more);
}

/** @param {number | undefined} count Rows that the page had no room for. */
export const leftOut = (count) =>
  count
    ? aside(`${spellCount(count)} further rows are not in this page; the command's JSON has them.`)
    : null;
