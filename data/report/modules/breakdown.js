// Gross, tare and net of a run's MPI functions, regions and ranks, as `correct` lists them.
import { barPlot } from "report/bars.js";
import { element, paragraph, section, stacked } from "report/dom.js";
import { COLOURS } from "report/drawing.js";
import { estimateColumn } from "report/estimates.js";
import { figure } from "report/figure.js";
import { plural, spellSeconds } from "report/spell.js";
import { leftOut, table } from "report/table.js";

const DRAWN_ROWS = 10;
const FIRST_ROWS = 8;

const BARS = [
  { name: "gross", colour: COLOURS.grey, key: "gross_s" },
  { name: "net", colour: COLOURS.blue, key: "net_s" },
];
const TIMES = ["gross", "tare", "net"].map((title) => ({ key: `${title}_s`, title }));
const CALLS = { key: "calls", title: "calls" };

/**
 * Null if none of them was timed.
 * @template {{name: string, brief?: string, gross_s: Measure}} Item
 * @param {string} name
 * @param {string} nouns
 * @param {import("report/table.js").Column<Item>[]} columns
 * @param {Item[]} items The longest first.
 */
function longestFigure(name, nouns, columns, items) {
  const timed = items.filter((row) => row.gross_s !== null);
  const rows = timed.slice(0, DRAWN_ROWS);
  if (!rows.length) return null;
  return figure({
    name,
    note: "Summed over ranks and threads, so it can exceed the run's wall time. Gross is the upper bar.",
    draw: (width) => ({
      title: `Time in ${rows.length < timed.length ? `the ${rows.length} longest ` : ""}${nouns}`,
      rows: () => rows,
      columns,
      pieces: barPlot(rows, BARS, width),
    }),
  }).element;
}

/** @param {Correction} correction */
export function breakdownSection({ functions, ranks, left_out }) {
  const columns = [{ key: "name", title: "function, all ranks summed" }, CALLS, ...TIMES];
  const rankColumns = [
    { key: "rank", title: "rank" },
    CALLS,
    ...TIMES,
    { key: "probes_s", title: "in its own probes" },
  ];
  const tables = [
    [table("Functions", columns, functions, FIRST_ROWS), leftOut(left_out.functions)],
    [table("Ranks", rankColumns, ranks, FIRST_ROWS), leftOut(left_out.ranks)],
  ];
  return section(
    "Functions and ranks",
    longestFigure("functions", "MPI functions", columns, functions),
    element("div", { class: "columns" }, ...tables.map((parts) => element("div", {}, ...parts))),
  );
}

/** @param {Region} region */
function showName({ name, brief, file, line }) {
  const made = stacked(brief, file && `${file.split("/").pop()}${line ? `:${line}` : ""}`);
  made.title = name;
  return made;
}

/** @param {Correction} correction */
export function regionsSection({ regions, visits, left_out }) {
  /** @type {import("report/table.js").Column<Region>[]} */
  const columns = [
    { key: "name", title: "region", fields: ["name", "file", "line"], show: showName },
    { key: "visits", title: "visits" },
    ...TIMES.slice(0, -1),
    estimateColumn("net_s", "net"),
  ];
  const dearest = d3.greatest(regions, (region) => region.net_s ?? undefined);
  return section(
    "Regions",
    paragraph(
      `${plural(visits, "visit")} to the program's own functions and marked parts, each timed `,
      "without those that it calls. Net is this instrumented build with hooks that cost nothing. ",
      dearest &&
        dearest !== regions[0] &&
        `In net time the dearest is ${dearest.brief}, with ${spellSeconds(dearest.net_s)}.`,
    ),
    longestFigure("regions", "regions", columns, regions),
    table("Regions", columns, regions, FIRST_ROWS),
    leftOut(left_out.regions),
  );
}
