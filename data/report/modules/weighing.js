// The page of a program's weighing: what `weigh` found each monitor to add.
import { answer, aside, caution, chooser, facts, paragraph, section } from "report/dom.js";
import { COLOURS } from "report/drawing.js";
import { estimateColumn, rangeColumn } from "report/estimates.js";
import { figure } from "report/figure.js";
import { intervalDrawing } from "report/intervals.js";
import { plural, programName, spellCount, typeset } from "report/spell.js";
import { table } from "report/table.js";

const DRAWN_FUNCTIONS = 20;

const FIRST = { colour: COLOURS.blue, symbol: d3.symbolCircle };
const SECOND = { colour: COLOURS.orange, symbol: d3.symbolSquare };
const SHARE = { ...FIRST, name: "overhead", key: "overhead_percent", column: rangeColumn };

/** @type {[string, import("report/intervals.js").Series[]][]} */
const VIEWS = [
  ["the run, in percent", [SHARE]],
  ["the run, in time", [{ ...FIRST, name: "overhead", key: "overhead_s" }]],
  [
    "start-up and shutdown",
    [
      { ...FIRST, name: "start-up", key: "startup_s" },
      { ...SECOND, name: "shutdown", key: "shutdown_s" },
    ],
  ],
];

const MONITOR_COLUMN = { key: "monitor", title: "monitor" };

/** @param {Weighed} row */
function spellLaunches({ overhead_percent, failure, launch_count, method }) {
  if (overhead_percent === null) return failure ? "failed" : "not run";
  return `${spellCount(launch_count)} ${method === "switched" ? method : "whole pairs"}`;
}

/** @param {Weighed[]} rows */
function monitorsFigure(rows) {
  const view = chooser("Added to", VIEWS);
  return figure({
    name: "weighing",
    note: "Lines are 95% intervals. A missing mark was not measured.",
    controls: [view],
    draw: (width) =>
      intervalDrawing({
        title: `What each monitor adds to ${view.name()}`,
        name: (row) => row.monitor,
        series: view.value(),
        before: [MONITOR_COLUMN],
        after: [estimateColumn("bare_s", "bare run")],
        label: "overhead",
        ...{ rows, width, linear: true },
      }),
  }).element;
}

/** @param {WeighingPart} part */
function verdictSection({ opening, answer: sentences, results }) {
  /** @type {import("report/table.js").Column<Weighed>[]} */
  const columns = [
    MONITOR_COLUMN,
    rangeColumn("overhead_percent", "overhead, and its 95% interval"),
    estimateColumn("overhead_s", "in time"),
    estimateColumn("startup_s", "start-up"),
    estimateColumn("shutdown_s", "shutdown"),
    { key: "launch_count", title: "launches", text: true, show: spellLaunches },
  ];
  const measured = results.filter((row) => row.overhead_percent !== null);
  return section(
    "Verdict",
    ...sentences.map((sentence) => answer(sentence)),
    measured.length > 0 && paragraph(typeset(opening)),
    ...results.flatMap(({ monitor, failure, doubts }) => [
      failure && caution("Failed", `${monitor}: ${failure}`),
      ...doubts.map((doubt) => caution("Caution", `${monitor}: ${typeset(doubt)}`)),
    ]),
    table("Weighing", columns, results, Infinity),
    aside(
      "The run lasts from MPI_Init to MPI_Finalize; start-up and shutdown cost that much more. ",
      "A switched launch turns the monitor on and off as it goes, and compares the two. ",
      results.some((row) => row.ran_out_of_time) &&
        "The time ran out before every interval was as narrow as asked; weigh's --time allows more.",
    ),
    measured.length > 0 && monitorsFigure(measured),
  );
}

/** @param {Weighed[]} results The cheapest first. */
function functionsSection(results) {
  const title = "Where it comes from";
  const split = results.filter((row) => row.functions.length);
  if (!split.length) return section(title, aside("Only switched launches tell that."));
  const monitor = chooser(
    "Monitor",
    split.map((row) => [row.monitor, row]),
    split.length - 1,
  );
  const chart = figure({
    name: "weighing-by-function",
    note:
      "In percent of the run; each call counts with the work that follows it. Lines " +
      "are 95% intervals.",
    controls: [monitor],
    draw(width) {
      const { functions } = monitor.value();
      const rows = functions.slice(0, DRAWN_FUNCTIONS);
      const some = rows.length < functions.length ? ` (${rows.length} of ${functions.length})` : "";
      return intervalDrawing({
        title: `${monitor.name()}: its overhead by MPI function${some}`,
        name: (row) => row.function,
        series: [SHARE],
        before: [{ key: "function", title: "function" }],
        after: [],
        label: "overhead",
        ...{ rows, width, linear: true },
      });
    },
  });
  return section(title, chart.element);
}

/**
 * @param {WeighingPart} part
 * @returns {import("report/main.js").Page}
 */
export function weighingPage(part) {
  const { path, program, bare_program, launcher, ranks, results } = part;
  /** @type {[string, string][]} */
  const specs = results.map(({ monitor, spec }) => [monitor, monitor === spec ? "" : spec]);
  return {
    title: `What monitors add to ${programName(program) || path}`,
    subtitle: `${path} · ${plural(ranks, "rank")}`,
    sections: [
      verdictSection(part),
      functionsSection(results),
      section(
        "Conditions",
        facts([
          ["command", program],
          ["bare command", bare_program],
          ["launcher", launcher],
          ...specs,
        ]),
      ),
    ],
  };
}
