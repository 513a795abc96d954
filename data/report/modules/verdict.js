// The answer that results give: which monitor costs what.
import { amortized, overheadFields, typical } from "report/cells.js";
import { aside, caution, element, section } from "report/dom.js";
import { COLOURS } from "report/drawing.js";
import { figure } from "report/figure.js";
import { intervalPlot } from "report/intervals.js";
import { plural, spellEstimate, spellNs, spellPercent, typeset } from "report/spell.js";
import { table } from "report/table.js";

/** @typedef {import("report/cells.js").Results} Results */

export const COST_SERIES = [
  { name: "typical", colour: COLOURS.blue, symbol: d3.symbolCircle, estimate: typical },
  { name: "amortized", colour: COLOURS.vermilion, symbol: d3.symbolDiamond, estimate: amortized },
];

/** @param {Comparison<Overhead>} comparison */
export const caveats = ({ failures, warnings }) => [
  ...Object.entries(failures).map(([monitor, why]) => caution("Failed", `${monitor}: ${why}`)),
  ...warnings.map((warning) => caution("Warning", typeset(warning))),
];

/**
 * @param {Results} results
 * @param {string} subject
 */
function rankingTable(results, subject) {
  const { first, second, scores } = results.part.ranking;
  /** @type {import("report/table.js").Column<Overhead>[]} */
  const columns = [
    { key: "monitor", title: "monitor" },
    { key: "overhead_ns", title: subject, show: (row) => spellEstimate(...typical(row)) },
    { key: "amortized_ns", title: "amortized", show: (row) => spellEstimate(...amortized(row)) },
  ];
  if (scores)
    columns.push({ key: "score", title: "real operations", show: (row) => scores[row.monitor] });
  if (first.op === "probe") columns.push({ key: "floor_ratio", title: "× floor" });
  /** @param {Overhead} row */
  const beside = (row) => results.rowsOf(second ?? first).find((it) => it.monitor === row.monitor);
  /** @param {Overhead | undefined} row */
  const spell = (row) => spellEstimate(row?.overhead_ns, row?.low_ns, row?.high_ns);
  if (second)
    columns.push({ key: "second", title: results.name(second), show: (row) => spell(beside(row)) });
  columns.push({
    key: "percent",
    title: "of bare",
    show: (row) => spellPercent(beside(row)?.overhead_percent),
  });
  return table("Ranking", columns, results.rowsOf(first), Infinity);
}

/** @param {Results} results */
export function verdictSection(results) {
  const { comparison, ranking } = results.part;
  const rows = results.rowsOf(ranking.first);
  const subject = ranking.first.op === "probe" ? "one call" : results.name(ranking.first);
  const chart = figure({
    name: "ranking",
    note:
      "Lines are 95% intervals. Typical is the median cost; amortized is the mean, which holds " +
      "rare stalls such as a flush. The control, none, has no monitor and shows the noise.",
    draw: (width) => ({
      title: `What each monitor adds to ${subject}`,
      rows: () => rows.map(overheadFields),
      pieces: intervalPlot({
        rows,
        name: (row) => row.monitor,
        series: COST_SERIES,
        label: "overhead",
        width,
      }),
    }),
  });
  return section(
    "Verdict",
    ...ranking.answer
      .trim()
      .split("\n")
      .map((sentence) => element("p", { class: "answer" }, typeset(sentence))),
    ...caveats(comparison),
    rankingTable(results, subject),
    aside(
      `${plural(ranking.first.ranks, "rank")}, ${plural(rows[0].launches, "launch", "launches")} ` +
        "each. ± is the 95% interval. The floor is the least that timing a call can cost: " +
        `${spellNs(comparison.conditions.floor_ns)}.`,
    ),
    chart.element,
  );
}
