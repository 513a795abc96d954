// Estimates with their intervals, in named rows.
import { COLOURS, legend, namedRows, overheadScale, plot } from "report/drawing.js";
import { estimateColumn, estimateOf } from "report/estimates.js";
import { tickSpeller } from "report/spell.js";

/**
 * `key` names an estimate. `column` spells it, if "±" will not do.
 * @typedef {import("report/drawing.js").Key & {key: string, column?: typeof estimateColumn}} Series
 */

const SERIES_STEP = 9;

/**
 * @template {object} Item
 * @param {object} options
 * @param {string} options.title
 * @param {Item[]} options.rows
 * @param {(row: Item) => string} options.name
 * @param {Series[]} options.series Each is a point in every row, and a column. All have one unit.
 * @param {import("report/table.js").Column<Item>[]} options.before The columns before theirs.
 * @param {import("report/table.js").Column<Item>[]} options.after
 * @param {string} options.label
 * @param {number} options.width
 * @param {boolean} [options.linear] However far apart the values lie.
 * @returns {import("report/figure.js").Drawing<Item>}
 */
export function intervalDrawing({
  title,
  rows,
  name,
  series,
  before,
  after,
  label,
  width,
  linear,
}) {
  const values = rows.flatMap((row) => series.flatMap((one) => estimateOf(row, one.key)));
  const middle = (linear && d3.max(values, (value) => Math.abs(value ?? 0))) || undefined;
  const tickFormat = tickSpeller(series[0].key);
  const columns = series.map(({ key, name, column = estimateColumn }) => column(key, name));
  const names = namedRows(rows.map(name), width);
  const marks = series.flatMap((one, index) => {
    const points = rows.map((row) => {
      const [x, x1, x2] = estimateOf(row, one.key);
      const words = columns[index].show?.(row);
      return { y: name(row), x, x1, x2, title: `${name(row)}\n${one.name}: ${words}` };
    });
    const common = { y: "y", dy: (index - (series.length - 1) / 2) * SERIES_STEP };
    const paint = { stroke: one.colour, fill: one.hollow ? "white" : one.colour };
    return [
      Plot.ruleY(points, { ...common, x1: "x1", x2: "x2", stroke: one.colour, strokeWidth: 2 }),
      Plot.dot(points, { ...common, ...paint, x: "x", r: 3.5, symbol: one.symbol, title: "title" }),
    ];
  });
  const drawn = plot({
    ...names,
    width,
    height: rows.length * (series.length * SERIES_STEP + 14) + 46,
    marginTop: 4,
    marginRight: 24,
    marginBottom: 42,
    y: { ...names.y, type: "band", padding: 0 },
    x: { ...overheadScale(label, values, width - names.marginLeft, tickFormat, middle), inset: 8 },
    marks: [
      Plot.cell(
        names.y.domain.filter((_, index) => index % 2 === 0),
        { y: (row) => row, x: null, fill: COLOURS.grey, fillOpacity: 0.07 },
      ),
      Plot.ruleX([0]),
      marks,
    ],
  });
  return {
    title,
    rows: () => rows,
    columns: [...before, ...columns, ...after],
    pieces: [legend(series, width), drawn],
  };
}
