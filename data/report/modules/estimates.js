// An estimate is three fields of a row: "tail_ns" stands for tail_ns, tail_low_ns and tail_high_ns.
import { spellEstimate, spellPercentEstimate, spellPercentRange } from "report/spell.js";

/** @typedef {[value: Measure, low: Measure, high: Measure]} Estimate */

/** @param {string} key */
function estimateFields(key) {
  if (key === "overhead_ns") return [key, "low_ns", "high_ns"];
  return [key, key.replace(/_[a-z]+$/, "_low$&"), key.replace(/_[a-z]+$/, "_high$&")];
}

/** @type {(row: object, key: string) => Estimate} */
export const estimateOf = (row, key) =>
  /** @type {Estimate} */ (estimateFields(key).map((field) => Reflect.get(row, field) ?? null));

/** @param {Estimate} estimate As of a single launch. */
export const lacksInterval = ([value, low]) => value !== null && low === null;

/** @param {Estimate} estimate */
export const holdsZero = ([, low, high]) => low !== null && high !== null && low <= 0 && high >= 0;

/** @param {Estimate} estimate */
export const excludesZero = (estimate) => estimate[1] !== null && !holdsZero(estimate);

/**
 * "21.4 ±0.3 ns" or "5.1 ±0.2%".
 * @param {object} row
 * @param {string} key
 */
export function spellEstimateOf(row, key) {
  const estimate = estimateOf(row, key);
  if (key.endsWith("percent")) return spellPercentEstimate(...estimate);
  if (key.endsWith("_ns")) return spellEstimate(...estimate);
  const [value, low, high] = estimate.map((time_s) => time_s && time_s * 1e9);
  return spellEstimate(value, low, high, 1000);
}

/**
 * One column of a table, and three of its CSV.
 * @param {string} key
 * @param {string} title
 * @returns {import("report/table.js").Column<object>}
 */
export const estimateColumn = (key, title) => ({
  key,
  title,
  fields: estimateFields(key),
  show: (row) => spellEstimateOf(row, key),
});

/** @type {typeof estimateColumn} For a percentage whose interval need not be even. */
export const rangeColumn = (key, title) => ({
  ...estimateColumn(key, title),
  show: (row) => spellPercentRange(...estimateOf(row, key)),
});
