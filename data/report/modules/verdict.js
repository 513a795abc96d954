// The answer that results give: which monitor costs what.
import { CELL_COLUMNS } from "report/cells.js";
import { answer, aside, caution, chooser, section } from "report/dom.js";
import { COLOURS } from "report/drawing.js";
import { estimateColumn, spellEstimateOf } from "report/estimates.js";
import { figure } from "report/figure.js";
import { intervalDrawing } from "report/intervals.js";
import { plural, spellNs, spellPercent, typeset } from "report/spell.js";
import { table } from "report/table.js";

/** @typedef {import("report/cells.js").Results} Results */
/** @typedef {Overhead & Rank} Ranked */

export const COST_SERIES = [
  { name: "typical", colour: COLOURS.blue, symbol: d3.symbolCircle, key: "overhead_ns" },
  { name: "amortized", colour: COLOURS.vermilion, symbol: d3.symbolDiamond, key: "amortized_ns" },
];
const SCORE_SERIES = [{ ...COST_SERIES[0], name: "typical", key: "score_percent" }];

const MONITOR_COLUMN = { key: "monitor", title: "monitor" };
const DIFFERS_COLUMN = { key: "differs", title: "dearer than the row above" };

/** The columns around the costs of one cell's monitors. */
export const AROUND_COSTS = {
  before: [MONITOR_COLUMN],
  after: [
    { key: "bare_ns", title: "bare time" },
    ...CELL_COLUMNS,
    { key: "placement", title: "placement" },
  ],
};

/** @param {Comparison<Overhead>} comparison */
export const caveats = ({ failures, warnings }) => [
  ...Object.entries(failures).map(([monitor, why]) => caution("Failed", `${monitor}: ${why}`)),
  ...warnings.map((warning) => caution("Warning", typeset(warning))),
];

/**
 * @param {Results} results
 * @param {Ranked[]} rows
 * @param {string} subject
 */
function rankingTable(results, rows, subject) {
  const { first, second } = results.part.ranking;
  /** @param {Overhead} row */
  const beside = (row) => results.rowsOf(second ?? first).find((it) => it.monitor === row.monitor);
  /** @type {import("report/table.js").Column<Ranked>[]} */
  const columns = [MONITOR_COLUMN];
  if ("score_percent" in rows[0])
    columns.push(estimateColumn("score_percent", "average operation"));
  columns.push(estimateColumn("overhead_ns", subject), estimateColumn("amortized_ns", "amortized"));
  if (first.op === "probe") columns.push({ key: "floor_ratio", title: "in floors" });
  if (second)
    columns.push({
      key: "second",
      title: results.name(second),
      show: (row) => spellEstimateOf(beside(row) ?? {}, "overhead_ns"),
    });
  columns.push({
    key: "percent",
    title: "in percent",
    show: (row) => spellPercent(beside(row)?.overhead_percent),
  });
  columns.push(DIFFERS_COLUMN);
  return table("Ranking", columns, rows, Infinity);
}

/**
 * @param {Ranked[]} rows
 * @param {string} subject
 */
function rankingFigure(rows, subject) {
  const views = [
    { name: "the average operation", series: SCORE_SERIES, before: [MONITOR_COLUMN], after: [] },
    { name: subject, series: COST_SERIES, ...AROUND_COSTS },
  ].slice("score_percent" in rows[0] ? 0 : 1);
  const view = chooser(
    "Added to",
    views.map((one) => [one.name, one]),
  );
  return figure({
    name: "ranking",
    note:
      "Lines are 95% intervals. ≈ marks a monitor that is not clearly dearer than the one above. " +
      "Typical is the median cost; amortized is the mean, which holds rare stalls such as a " +
      "flush. The control, none, has no monitor and shows the noise.",
    controls: [view],
    draw(width) {
      const { series, before, after } = view.value();
      const givesOrder = view.value() === views[0];
      return intervalDrawing({
        title: `What each monitor adds to ${view.name()}`,
        name: (row) => `${givesOrder && row.differs === "no" ? "≈ " : ""}${row.monitor}`,
        after: givesOrder ? [DIFFERS_COLUMN, ...after] : after,
        label: "overhead",
        ...{ rows, series, before, width },
      });
    },
  }).element;
}

/** @param {Results} results */
export function verdictSection(results) {
  const { comparison, ranking } = results.part;
  const overheads = d3.index(results.rowsOf(ranking.first), (row) => row.monitor);
  const rows = ranking.places.map(
    (place) => /** @type {Ranked} */ ({ ...overheads.get(place.monitor), ...place }),
  );
  const subject = ranking.first.op === "probe" ? "one call" : results.name(ranking.first);
  const [fewest = 0, most = 0] = d3.extent(rows, (row) => row.launches);
  return section(
    "Verdict",
    ...ranking.answer
      .trim()
      .split("\n")
      .map((sentence) => answer(typeset(sentence))),
    ...caveats(comparison),
    rankingTable(results, rows, subject),
    aside(
      `${plural(ranking.first.ranks, "rank")}, ${fewest < most ? `${fewest} to ` : ""}`,
      `${plural(most, "launch", "launches")} each. ± is the 95% interval. `,
      "score_percent" in rows[0] &&
        "The average is over the operations that communicate, each at its smallest size. ",
      `The floor is the least that timing a call can cost: ${spellNs(comparison.conditions.floor_ns)}.`,
    ),
    rankingFigure(rows, subject),
  );
}
