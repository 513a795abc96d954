// Times as bars, in named rows.
import { legend, namedRows, plot } from "report/drawing.js";
import { estimateOf } from "report/estimates.js";
import { spellSeconds, tickSpeller } from "report/spell.js";

const BAR_HEIGHT = 11;
const ROW_GAP = 6;

/**
 * A bar has a line for its interval, if the row has one.
 * @param {{name: string, brief?: string}[]} rows Names may repeat.
 * @param {(import("report/drawing.js").Key & {key: string})[]} series Each key names seconds.
 * @param {number} width
 */
export function barPlot(rows, series, width) {
  const labels = rows.map((row) => row.brief ?? row.name);
  const names = namedRows(labels, width);
  const marks = series.flatMap(({ key, name, colour }, place) => {
    const bars = rows.map((row, y) => {
      const [x, x1, x2] = estimateOf(row, key);
      return { y, x, x1, x2, title: `${row.name}\n${name}: ${spellSeconds(x)}` };
    });
    const insetTop = ROW_GAP / 2 + place * BAR_HEIGHT;
    const insetBottom = ROW_GAP / 2 + (series.length - 1 - place) * BAR_HEIGHT;
    return [
      Plot.barX(bars, { x: "x", y: "y", fill: colour, title: "title", insetTop, insetBottom }),
      Plot.ruleY(bars, {
        filter: (bar) => bar.x1 !== null,
        x1: "x1",
        x2: "x2",
        y: "y",
        dy: (insetTop - insetBottom) / 2,
      }),
    ];
  });
  const drawn = plot({
    width,
    height: rows.length * (series.length * BAR_HEIGHT + ROW_GAP) + 32,
    marginLeft: names.marginLeft,
    marginTop: 2,
    marginRight: 24,
    y: {
      ...names.y,
      type: "band",
      padding: 0,
      domain: d3.range(rows.length),
      tickFormat: (place) => names.y.tickFormat(labels[place]),
    },
    x: {
      label: null,
      grid: true,
      ticks: (width - names.marginLeft) / 110,
      tickFormat: tickSpeller(series[0].key),
    },
    marks: [marks, Plot.ruleX([0])],
  });
  return [legend(series, width), drawn];
}
