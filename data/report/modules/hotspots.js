// The program's own functions that its time was spent in, as `explain` lists them.
import { barPlot } from "report/bars.js";
import { notice, paragraph, section, stacked } from "report/dom.js";
import { COLOURS } from "report/drawing.js";
import { estimateColumn, estimateOf } from "report/estimates.js";
import { figure } from "report/figure.js";
import { plural, spellSeconds } from "report/spell.js";
import { leftOut, table } from "report/table.js";

const DRAWN_ROWS = 10;
const FIRST_ROWS = 8;

const BARS = [
  { name: "net, all ranks summed", colour: COLOURS.sky, key: "net_s" },
  { name: "on the critical path", colour: COLOURS.green, key: "path_s" },
];

/** @type {typeof estimateColumn} The interval of a count of samples is uneven, so ± would mislead. */
const timeColumn = (key, title) => ({
  ...estimateColumn(key, title),
  show(row) {
    const [value, low, high] = estimateOf(row, key);
    const time = spellSeconds(value);
    return low === null ? time : stacked(time, `${spellSeconds(low)} to ${spellSeconds(high)}`);
  },
});

/** @param {Hotspots} hotspots */
export function hotspotsSection({ rows, left_out, samples, advice }) {
  const onPath = rows.some((row) => row.path_s !== null);
  // Without the path, regions tell no more here than in their own section.
  if (!rows.length || (samples === null && !onPath))
    return section("Hotspots", paragraph(advice || "None."));
  const bars = BARS.slice(0, onPath ? 2 : 1);
  /** @type {import("report/table.js").Column<Hotspot>[]} */
  const columns = [
    { key: "name", title: samples === null ? "region" : "function" },
    timeColumn("net_s", "net"),
    { key: "share_percent", title: "share" },
    ...bars.slice(1).map(({ key, name }) => timeColumn(key, name)),
    { key: "where", title: samples === null ? "begins at" : "hottest line" },
  ];
  const drawn = rows.slice(0, DRAWN_ROWS);
  const chart = figure({
    name: "hotspots",
    note: "Each without the functions that it calls. Lines are intervals.",
    draw: (width) => ({
      title: `Hotspots, from ${samples === null ? "regions" : plural(samples, "sample")}`,
      rows: () => drawn,
      columns,
      pieces: barPlot(drawn, bars, width),
    }),
  });
  return section(
    "Hotspots",
    notice(advice),
    chart.element,
    table("Hotspots", columns, rows, FIRST_ROWS),
    leftOut(left_out),
  );
}
