// How a cost is distributed, and how long its worst cases are.
import { CELL_COLUMNS, cellKey } from "report/cells.js";
import { chooser, section } from "report/dom.js";
import { COLOURS, legend, overheadScale, plot } from "report/drawing.js";
import { figure } from "report/figure.js";
import { intervalDrawing } from "report/intervals.js";
import { colourOf, monitorChooser, symbolOf } from "report/monitors.js";
import { spellNs } from "report/spell.js";
import { AROUND_COSTS, COST_SERIES } from "report/verdict.js";

/** @typedef {import("report/cells.js").Results} Results */

const HEIGHT = 320;

/** @param {number} percentile Stretches both tails. */
const logit = (percentile) => Math.log(percentile / (100 - percentile));

/** @param {Results} results */
function cellChooser({ cells, name, part }) {
  /** @type {[string, Cell][]} */
  const options = cells.map((cell) => [name(cell), cell]);
  const first = cells.findIndex((cell) => cellKey(cell) === cellKey(part.ranking.first));
  return chooser("Operation", options, first);
}

/**
 * @param {{monitor: string, percentile: number, overhead_ns: Measure}[]} points
 * @param {number} width
 */
function distributionPlot(points, width) {
  const [least = 50, most = 50] = d3.extent(points, (point) => point.percentile);
  const labelled =
    width < 600 ? [0.1, 10, 50, 90, 99.9] : [0.01, 0.1, 1, 10, 50, 90, 99, 99.9, 99.99];
  const ticks = labelled.filter((percentile) => percentile >= least && percentile <= most);
  const values = points.map((point) => point.overhead_ns);
  /** @param {{percentile: number}} point */
  const x = (point) => logit(point.percentile);
  const place = { x, y: "overhead_ns" };
  return plot({
    width,
    height: HEIGHT,
    marginLeft: 64,
    marginTop: 28,
    marginBottom: 42,
    x: {
      label: "percentile of blocks",
      labelArrow: "none",
      grid: true,
      inset: 8,
      ticks: ticks.map(logit),
      tickFormat: (_, index) => `${ticks[index]}`,
    },
    y: overheadScale("overhead", values, 1.6 * HEIGHT),
    marks: [
      Plot.ruleY([0]),
      Plot.line(points, { ...place, z: "monitor", stroke: colourOf, strokeWidth: 2 }),
      Plot.dot(points, {
        ...place,
        r: 3,
        fill: colourOf,
        symbol: symbolOf,
        title: (it) => `${it.monitor}\npercentile ${it.percentile}: ${spellNs(it.overhead_ns)}`,
        tip: true,
      }),
    ],
  });
}

/** @param {Results} results */
function distributionFigure(results) {
  const { distributions, percentiles } = results.part;
  const byCell = d3.group(distributions, cellKey);
  const cell = cellChooser(results);
  const monitors = monitorChooser(results.monitors);
  return figure({
    name: "distribution",
    note:
      "A block is a short run of operations, timed with and without the monitor; this is the " +
      "difference for one operation, over all launches. Preempted blocks are left out, and so " +
      "is a monitor that could not be paired. The control's tails are the machine's own noise.",
    controls: [cell, monitors],
    draw(width) {
      const points = monitors
        .filter(byCell.get(cellKey(cell.value())) ?? [])
        .flatMap((row) =>
          percentiles
            .map((percentile, at) => ({ ...row, percentile, overhead_ns: row.overhead_ns[at] }))
            .filter((point) => point.overhead_ns !== null),
        );
      return {
        title: `${cell.name()}: the distribution of the overhead`,
        rows: () => points,
        columns: [
          { key: "monitor", title: "monitor" },
          { key: "percentile", title: "percentile" },
          { key: "overhead_ns", title: "overhead" },
          { key: "blocks", title: "blocks in all" },
          ...CELL_COLUMNS,
          { key: "placement", title: "placement" },
        ],
        pieces: [legend(monitors.keys(points), width), distributionPlot(points, width)],
      };
    },
  }).element;
}

/** @type {(key: string, title: string) => import("report/table.js").Column<object>} */
const exactColumn = (key, title) => ({ key, title, show: (row) => spellNs(Reflect.get(row, key)) });

/** @type {import("report/intervals.js").Series[]} */
const TAIL_SERIES = [
  ...COST_SERIES,
  {
    name: "added to the 99th percentile",
    colour: COLOURS.green,
    symbol: d3.symbolSquare,
    key: "tail_ns",
  },
  {
    name: "longest, monitored",
    colour: COLOURS.ink,
    symbol: d3.symbolTriangle,
    key: "longest_ns",
    column: exactColumn,
  },
  {
    name: "longest, bare",
    colour: COLOURS.grey,
    symbol: d3.symbolTriangle,
    hollow: true,
    key: "bare_longest_ns",
    column: exactColumn,
  },
];

/** @param {Results} results */
function tailFigure(results) {
  const cell = cellChooser(results);
  return figure({
    name: "tails",
    note:
      "The 99th percentile and the longest are of repetitions timed one by one; the longest are " +
      "whole times, not overheads. Lines are 95% intervals. A missing mark was not measured.",
    controls: [cell],
    draw: (width) =>
      intervalDrawing({
        title: `${cell.name()}: from the typical cost to the longest stall`,
        rows: results.rowsOf(cell.value()),
        name: (row) => row.monitor,
        series: TAIL_SERIES,
        label: "time",
        width,
        ...AROUND_COSTS,
      }),
  }).element;
}

/** @param {Results} results */
export const tailsSection = (results) =>
  section("Distributions and tails", distributionFigure(results), tailFigure(results));
