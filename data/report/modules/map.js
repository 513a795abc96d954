// The map of operations by monitors.
import { spellSize } from "report/cells.js";
import { costChoosers, SINGLE_LAUNCH } from "report/costs.js";
import { chooser, section } from "report/dom.js";
import { COLOURS, legend, namedRows, plot, shorten, textWidth } from "report/drawing.js";
import { estimateOf, holdsZero, lacksInterval, spellEstimateOf } from "report/estimates.js";
import { figure } from "report/figure.js";
import { monitorChooser } from "report/monitors.js";
import { spellField, UNMEASURED } from "report/spell.js";

/** @typedef {import("report/cells.js").Results} Results */
/** @typedef {import("report/costs.js").Cost} Cost */

const ROW_HEIGHT = 22;
const LEAST_COLUMN_WIDTH = 76;
const MOST_COLUMN_WIDTH = 170;

const UNCLEAR = { name: "(the interval holds zero)", colour: "#f3f4f6", dark: false };
const SINGLE = { name: `? ${SINGLE_LAUNCH}`, colour: "white", dark: false };
const FASTER = { name: "faster than bare", colour: "#fbdcae", dark: false };
const SLOWER = [
  { name: "under 2% of bare", colour: "#deebf7", dark: false, below: 2 },
  { name: "2 to 10%", colour: "#b3d3ea", dark: false, below: 10 },
  { name: "10 to 50%", colour: "#6baed6", dark: false, below: 50 },
  { name: "50 to 250%", colour: "#2171b5", dark: true, below: 250 },
  { name: "over 250%", colour: "#08306b", dark: true, below: Infinity },
];

/**
 * @param {Overhead | undefined} row
 * @param {Cost} cost
 * @param {boolean} roomy Whether intervals fit.
 */
function describeTile(row, cost, roomy) {
  const estimate = estimateOf(row ?? {}, cost.key());
  if (!row || estimate[0] === null) return { ...SINGLE, text: UNMEASURED };
  const value = spellField(cost.key(), estimate[0]);
  if (lacksInterval(estimate)) return { ...SINGLE, text: `?${value}` };
  const text = roomy ? spellEstimateOf(row, cost.key()) : value;
  if (holdsZero(estimate)) return { ...UNCLEAR, text: `(${text})` };
  const percent = estimateOf(row, cost.percentKey())[0] ?? 0;
  const shade = percent < 0 ? FASTER : (SLOWER.find(({ below }) => percent < below) ?? UNCLEAR);
  return { ...shade, text };
}

/**
 * @param {Overhead[]} rows
 * @param {string[]} monitors
 * @param {(cell: Cell) => string} name
 * @param {Cost} cost
 * @param {number} width
 */
function mapPlot(rows, monitors, name, cost, width) {
  const byCell = d3.index(
    rows,
    (row) => name(row),
    (row) => row.monitor,
  );
  const labels = [...byCell.keys()];
  const names = namedRows(labels, Math.max(width, 500));
  const room = (width - names.marginLeft) / monitors.length;
  const column = Math.min(Math.max(room, LEAST_COLUMN_WIDTH), MOST_COLUMN_WIDTH);
  const roomy = rows.every((row) => textWidth(describeTile(row, cost, true).text) < column - 6);
  const tiles = d3.cross(labels, monitors, (y, x) => {
    const row = byCell.get(y)?.get(x);
    return { ...describeTile(row, cost, roomy), x, y, title: row ? cost.describe(y, row) : "" };
  });
  return plot({
    ...names,
    width: Math.floor(names.marginLeft + column * monitors.length),
    height: labels.length * ROW_HEIGHT + 28,
    marginTop: 24,
    marginRight: 0,
    marginBottom: 4,
    padding: 0,
    x: {
      domain: monitors,
      axis: "top",
      label: null,
      tickSize: 0,
      tickFormat: (monitor) => shorten(monitor, column - 6),
    },
    marks: [
      Plot.cell(tiles, { x: "x", y: "y", fill: "colour", inset: 1, title: "title" }),
      Plot.text(tiles, {
        x: "x",
        y: "y",
        text: "text",
        fill: (tile) => (tile.dark ? "white" : COLOURS.ink),
        pointerEvents: "none",
      }),
    ],
  });
}

/** @param {Results} results */
export function mapSection(results) {
  const { cells, name } = results;
  const smallest = d3
    .groups(cells, (cell) => name(cell, "bytes"))
    .map(([, group]) => d3.sort(group, (cell) => cell.bytes)[0]);
  const bySize = d3.sort(
    d3.groups(cells, (cell) => cell.bytes).filter(([bytes]) => bytes),
    ([bytes]) => bytes,
  );
  /** @type {[string, Cell[]][]} */
  const choices = [["the smallest of each", smallest]];
  if (smallest.length < cells.length) {
    choices.push(["all", cells]);
    for (const [bytes, group] of bySize) choices.push([spellSize(bytes), group]);
  }
  const size = chooser("Size", choices, choices.length > 1 && cells.length <= 24 ? 1 : 0);
  const cost = costChoosers();
  const monitors = monitorChooser(results.monitors);
  const map = figure({
    name: "operations-by-monitors",
    note:
      "The darker a tile, the larger the overhead's share of the operation's bare time. ± is the " +
      "95% interval; where it does not fit, point at a tile or hide some monitors. The operation " +
      "probe is one call with no partner.",
    controls: [size, ...cost.controls, monitors],
    draw(width) {
      const rows = monitors.filter(size.value().flatMap(results.rowsOf));
      const single = rows.some((row) => lacksInterval(estimateOf(row, cost.key())));
      return {
        title: `Operations by monitors: ${cost.name()} overhead`,
        rows: () => rows,
        columns: cost.columns(),
        pieces: [
          legend([...SLOWER, FASTER, UNCLEAR, ...(single ? [SINGLE] : [])], width),
          mapPlot(rows, monitors.shown(), name, cost, width),
        ],
      };
    },
  });
  return section("Operations", map.element);
}
