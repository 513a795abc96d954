// The page of two results, side by side.
import { CELL_COLUMNS, cellNamer } from "report/cells.js";
import { listConditions } from "report/conditions.js";
import { COSTS } from "report/costs.js";
import { answer, aside, chooser, paragraph, section, subheading } from "report/dom.js";
import { COLOURS } from "report/drawing.js";
import { estimateColumn, estimateOf, excludesZero } from "report/estimates.js";
import { figure } from "report/figure.js";
import { intervalDrawing } from "report/intervals.js";
import { CONTROL } from "report/monitors.js";
import { plural, spellNs } from "report/spell.js";
import { table } from "report/table.js";
import { caveats } from "report/verdict.js";

/** @typedef {Change & {name: string, verdict: string}} Pair */

const MOST_DRAWN_ROWS = 48;
const UNSURE = "no: it fails the stricter test";

/** @param {Change} row Whether it changed beyond doubt, and if not, why. */
function judge(row) {
  const changes = ["change_ns", "amortized_change_ns"].map((key) => estimateOf(row, key));
  if (row.changed) return "yes";
  if (row.monitor === CONTROL) return "no: the control is not tested";
  if (changes.every(([, low]) => low === null)) return "unknown: no interval";
  return changes.some(excludesZero) ? UNSURE : "no: the interval holds zero";
}

/**
 * @param {string} label
 * @param {Pair[]} pairs
 */
function changesTable(label, pairs) {
  const columns = [
    { key: "monitor", title: "monitor" },
    { key: "name", title: "operation" },
    estimateColumn("older_overhead_ns", "older"),
    estimateColumn("overhead_ns", "newer"),
    estimateColumn("change_ns", "change"),
    estimateColumn("amortized_change_ns", "amortized change"),
  ];
  const largestFirst = d3.sort(pairs, (it) => -Math.abs((it.change_ns ?? 0) / (it.bare_ns ?? 1)));
  return table(label, columns, largestFirst);
}

/**
 * @param {Pair[]} pairs
 * @param {ChangesPart["comparison"]} comparison
 */
function unsureParts(pairs, { tested, confidence_percent }) {
  const unsure = pairs.filter((pair) => pair.verdict === UNSURE);
  if (!unsure.length) return [];
  const confidence = 100 - Number((100 - confidence_percent).toPrecision(2));
  return [
    subheading("Not beyond doubt"),
    paragraph(
      "The 95% intervals of these changes leave out zero, but so does one in 20 by chance, and ",
      `${plural(tested, "figure")} are tested here. A change is therefore counted and starred only `,
      `if its ${Number(confidence.toFixed(8))}% interval leaves out zero. More launches would tell.`,
    ),
    changesTable("Not beyond doubt", unsure),
  ];
}

/**
 * @param {Pair[]} pairs
 * @param {string[]} paths The older, and the newer.
 */
function sideBySideFigure(pairs, paths) {
  /** @type {[string, Pair[]][]} */
  const groups = d3
    .groups(pairs, (pair) => pair.monitor)
    .flatMap(([monitor, rows]) =>
      rows.length > MOST_DRAWN_ROWS
        ? d3.groups(rows, (row) => `${monitor}, ${row.op}`)
        : [[monitor, rows]],
    );
  const mostChanged = d3.maxIndex(groups, ([, rows]) =>
    d3.sum(rows, (row) => (row.changed ? 1 : row.monitor === CONTROL ? 0 : 1e-6)),
  );
  const monitor = chooser("Monitor", groups, mostChanged);
  const cost = chooser("Cost", COSTS);
  const older = { name: `older: ${paths[0]}`, colour: COLOURS.orange, symbol: d3.symbolSquare };
  const newer = { name: `newer: ${paths[1]}`, colour: COLOURS.blue, symbol: d3.symbolCircle };
  return figure({
    name: "side-by-side",
    note:
      "Lines are 95% intervals. * marks a typical or amortized cost that changed beyond doubt. " +
      "That is a stricter test, as many figures take it; the numbers say why a row has no star.",
    controls: [monitor, cost],
    draw: (width) =>
      intervalDrawing({
        title: `${monitor.name()}: ${cost.name()} overhead in both results`,
        rows: monitor.value(),
        name: (pair) => `${pair.changed ? "* " : ""}${pair.name}`,
        series: [
          { ...older, key: `older_${cost.value()}_ns` },
          { ...newer, key: `${cost.value()}_ns` },
        ],
        before: [{ key: "monitor", title: "monitor" }, ...CELL_COLUMNS],
        after: [
          estimateColumn(cost.name() === "typical" ? "change_ns" : "amortized_change_ns", "change"),
          { key: "verdict", title: "changed", fields: ["changed", "verdict"] },
          { key: "placement", title: "placement" },
        ],
        label: "overhead",
        width,
      }),
  }).element;
}

/**
 * @param {string} subject
 * @param {[string, string][][]} lists Names with their values: the older, and the newer.
 * @param {string[]} paths
 */
function contrastTable(subject, lists, paths) {
  const [before, after] = lists.map((list) => new Map(list));
  const rows = [...new Set([...before.keys(), ...after.keys()])].map((name) => ({
    name,
    older: before.get(name) ?? "absent",
    newer: after.get(name) === before.get(name) ? "the same" : (after.get(name) ?? "absent"),
  }));
  const columns = [
    { key: "name", title: subject },
    { key: "older", title: `older: ${paths[0]}` },
    { key: "newer", title: `newer: ${paths[1]}` },
  ];
  return table(`Each ${subject}`, columns, rows, Infinity);
}

/**
 * @param {ChangesPart} part
 * @param {ResultsPart} older
 * @param {ResultsPart} newer
 * @returns {import("report/main.js").Page}
 */
export function changesPage({ comparison }, older, newer) {
  const name = cellNamer(comparison.overheads);
  const pairs = comparison.overheads.map((row) => ({
    ...row,
    name: name(row),
    verdict: judge(row),
  }));
  const real = pairs.filter((pair) => pair.changed);
  const both = [older, newer];
  const paths = both.map((part) => part.path);
  const floors = both.map((part) => spellNs(part.comparison.conditions.floor_ns));
  const specs = both.map((part) => Object.entries(part.specs));
  return {
    title: "What changed between two results",
    subtitle: `${older.path} (older) · ${newer.path} (newer)`,
    sections: [
      section(
        "Verdict",
        answer(
          `${real.length} of ${pairs.length} overheads changed beyond doubt `,
          `from ${older.path} to ${newer.path}.`,
        ),
        ...caveats(comparison),
        real.length > 0 && changesTable("Changes", real),
        aside(
          `The floor was ${floors[0]}, and is ${floors[1]}. Changes allow for that, so they can `,
          "be smaller than newer less older. ± is the 95% interval.",
        ),
        ...unsureParts(pairs, comparison),
      ),
      section("Side by side", sideBySideFigure(pairs, paths)),
      section(
        "Conditions",
        contrastTable("monitor", specs, paths),
        contrastTable("condition", both.map(listConditions), paths),
      ),
    ],
  };
}
