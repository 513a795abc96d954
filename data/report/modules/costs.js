// Which cost of an overhead a figure shows, and in which unit.
import { CELL_COLUMNS } from "report/cells.js";
import { chooser } from "report/dom.js";
import { estimateColumn, spellEstimateOf } from "report/estimates.js";
import { spellNs } from "report/spell.js";

/** @type {[string, string][]} With the stem of its fields. */
export const COSTS = [
  ["typical", "overhead"],
  ["amortized", "amortized"],
];

/** @type {[string, string][]} */
const UNITS = [
  ["percent of bare", "percent"],
  ["time", "ns"],
];

export const SINGLE_LAUNCH = "has no interval, as it rests on one launch";

export function costChoosers() {
  const [cost, unit] = [chooser("Cost", COSTS), chooser("As", UNITS)];
  /** The chosen cost's estimates, with the one on screen first. */
  const keys = () =>
    d3.sort(UNITS, ([, it]) => it !== unit.value()).map(([, it]) => `${cost.value()}_${it}`);
  return {
    controls: [cost, unit],
    name: cost.name,
    key: () => keys()[0],
    percentKey: () => `${cost.value()}_percent`,
    /** @returns {import("report/table.js").Column<Overhead>[]} */
    columns: () => [
      { key: "monitor", title: "monitor" },
      ...CELL_COLUMNS,
      ...keys().map((key) =>
        estimateColumn(key, `${cost.name()} overhead${key.endsWith("ns") ? "" : ", of bare"}`),
      ),
      { key: "bare_ns", title: "bare time" },
      { key: "placement", title: "placement" },
    ],
    /**
     * @param {string} cellName
     * @param {Overhead} row
     */
    describe: (cellName, row) =>
      [
        `${row.monitor} on ${cellName}`,
        `${cost.name()} ${spellEstimateOf(row, keys()[0])}`,
        `or ${spellEstimateOf(row, keys()[1])}`,
        `bare ${spellNs(row.bare_ns)}`,
      ].join("\n"),
  };
}

/** @typedef {ReturnType<typeof costChoosers>} Cost */
