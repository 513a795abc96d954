// Overhead against message size, and against the number of ranks.
import { spellSize } from "report/cells.js";
import { benchCommand } from "report/commands.js";
import { costChoosers, SINGLE_LAUNCH } from "report/costs.js";
import { aside, chooser, code, section } from "report/dom.js";
import { legend, overheadScale, plot } from "report/drawing.js";
import { estimateOf, holdsZero, lacksInterval } from "report/estimates.js";
import { figure } from "report/figure.js";
import { colourOf, monitorChooser, symbolOf } from "report/monitors.js";
import { spellCount, tickSpeller } from "report/spell.js";

/** @typedef {import("report/cells.js").Results} Results */

const HEIGHT = 340;
const TICK_WIDTH = 64;

/**
 * As many of the measured values as have room for a label.
 * @param {number[]} values Rising.
 * @param {number} width
 */
function roomyTicks(values, width) {
  const place = d3.scaleSymlog([values[0], values[values.length - 1]], [0, width]);
  let last = -Infinity;
  return values.filter((value) => {
    if (place(value) - last < TICK_WIDTH) return false;
    last = place(value);
    return true;
  });
}

/**
 * @param {Results} results
 * @param {Overhead[]} rows
 * @param {"bytes" | "ranks"} along
 * @param {import("report/costs.js").Cost} cost
 * @param {number} width
 */
function trendPlot({ name }, rows, along, cost, width) {
  /** @param {Overhead} row */
  const estimate = (row) => estimateOf(row, cost.key());
  const [y, y1, y2] = [0, 1, 2].map((end) => rows.map((row) => estimate(row)[end]));
  const values = [...y, ...y1, ...y2];
  const line = { x: along, z: "monitor" };
  return plot({
    width,
    height: HEIGHT,
    marginLeft: 64,
    marginTop: 28,
    marginRight: 28,
    marginBottom: 42,
    x: {
      type: "symlog",
      inset: 8,
      label: along === "bytes" ? "message size" : "ranks",
      labelArrow: "none",
      ticks: roomyTicks([...new Set(rows.map((row) => row[along]))], width - 108),
      tickFormat: along === "bytes" ? spellSize : spellCount,
    },
    y: overheadScale(
      cost.key().endsWith("ns") ? "overhead" : "overhead, of the bare time",
      values,
      1.6 * HEIGHT,
      tickSpeller(cost.key()),
    ),
    opacity: { type: "identity" },
    marks: [
      Plot.areaY(rows, { ...line, y1, y2, fill: colourOf, fillOpacity: 0.13 }),
      Plot.ruleY([0]),
      Plot.line(rows, { ...line, y, stroke: colourOf, strokeWidth: 2 }),
      Plot.dot(rows, {
        x: along,
        y,
        r: 4,
        stroke: colourOf,
        fill: (row) => (holdsZero(estimate(row)) ? "white" : colourOf(row)),
        opacity: (row) => (lacksInterval(estimate(row)) ? 0.4 : 1),
        symbol: symbolOf,
        title: (row) => cost.describe(name(row), row),
        tip: true,
      }),
    ],
  });
}

/**
 * Null if nothing was measured at two places along that axis.
 * @param {Results} results
 * @param {"bytes" | "ranks"} along
 */
function trendFigure(results, along) {
  const groups = d3
    .groups(results.rows, (row) => results.name(row, along))
    .filter(([, rows]) => rows.some((row) => row[along] !== rows[0][along]));
  if (!groups.length) return null;
  const operation = chooser(
    "Operation",
    groups,
    groups.findIndex(([, rows]) => rows[0].op !== "probe"),
  );
  const cost = costChoosers();
  const monitors = monitorChooser(results.monitors);
  const pale = results.rows.some((row) => lacksInterval(estimateOf(row, "overhead_ns")));
  return figure({
    name: `overhead-by-${along}`,
    note:
      "Bands are 95% intervals. A hollow mark is lost in the noise: its interval holds zero." +
      (pale ? ` A pale mark ${SINGLE_LAUNCH}.` : ""),
    controls: [operation, ...cost.controls, monitors],
    draw(width) {
      const rows = d3.sort(monitors.filter(operation.value()), (row) => row[along]);
      return {
        title: `${operation.name()}: ${cost.name()} overhead by ${along === "bytes" ? "size" : along}`,
        rows: () => rows,
        columns: cost.columns(),
        pieces: [legend(monitors.keys(rows), width), trendPlot(results, rows, along, cost, width)],
      };
    },
  }).element;
}

/** @param {Results} results */
export function trendsSection(results) {
  /** @type {(lack: string, along: "bytes" | "ranks") => HTMLElement} */
  const offer = (lack, along) =>
    aside(
      `No operation was measured ${lack}. For that figure, in the monitors' environment: `,
      code(benchCommand(results.part, along)),
    );
  return section(
    "Size and ranks",
    trendFigure(results, "bytes") ?? offer("at two sizes", "bytes"),
    trendFigure(results, "ranks") ?? offer("on two numbers of ranks", "ranks"),
  );
}
