// One of the two timelines: its picture, its data, and what lies under the pointer.
import { COLOURS, plot, textWidth } from "report/drawing.js";
import { countColumns, distinctCalls, laneMarks } from "report/lanes.js";
import { plural, spellNs, spellPercent, timeUnit } from "report/spell.js";
import { ACTIVITIES, columnShares } from "report/tracks.js";

/** @typedef {import("report/lanes.js").Panel} Panel */

export const MARGINS = { marginTop: 28, marginRight: 16, marginBottom: 26 };

const TITLES = { gross: "Gross time: as recorded", net: "Net time: without the monitor" };
const LABEL_HEIGHT = 15;
const TICK_OVERHANG = 28;

/**
 * @param {import("report/tracks.js").OpenTimeline} timeline
 * @param {number} width Of the whole figure.
 */
export function panelSizes({ names }, width) {
  const marginLeft = Math.ceil(d3.max(names, textWidth) ?? 0) + 10;
  const laneHeight = Math.max(Math.min(Math.floor(320 / names.length), 72), 6);
  return { marginLeft, laneHeight, width: width - marginLeft - MARGINS.marginRight };
}

/**
 * @param {Panel & {marginLeft: number, latest_ns: number}} panel The latest time sets the unit.
 * @param {import("@observablehq/plot").Markish[]} overlays
 * @param {string} remark
 */
export function drawPanel(panel, overlays, remark) {
  const { timeline, scale, view, width, laneHeight, marginLeft } = panel;
  const { names } = timeline;
  const tickCount = Math.max(Math.floor(width / 130), 2);
  const unit = timeUnit(panel.latest_ns, d3.tickStep(view[0], view[1], tickCount));
  const lastTick = view[1] - (TICK_OVERHANG * (view[1] - view[0])) / width;
  const stride = 2 ** Math.max(Math.ceil(Math.log2(LABEL_HEIGHT / laneHeight)), 0);
  const heading = { dy: -19, lineAnchor: /** @type {const} */ ("top") };
  const drawn = plot({
    ...MARGINS,
    marginLeft,
    width: marginLeft + width + MARGINS.marginRight,
    height: names.length * laneHeight + MARGINS.marginTop + MARGINS.marginBottom,
    x: {
      domain: view,
      label: null,
      ticks: d3.ticks(view[0], view[1], tickCount).filter((tick) => tick < lastTick),
      tickFormat: (time_ns) => `${unit.digits(time_ns)} ${unit.name}`,
    },
    y: {
      domain: [names.length, 0],
      label: null,
      tickSize: 0,
      tickPadding: 6,
      ticks: d3.range(0.5, names.length, stride),
      tickFormat: (level) => names[Math.floor(level)],
    },
    marks: [
      Plot.text([TITLES[scale]], {
        ...heading,
        frameAnchor: "top-left",
        dx: -marginLeft,
        fontWeight: "bold",
      }),
      width > 2.2 * textWidth(remark)
        ? Plot.text([remark], { ...heading, frameAnchor: "top-right", fill: COLOURS.grey })
        : null,
      Plot.ruleY([names.length], { stroke: COLOURS.grey, dy: 1 }),
      laneMarks(panel, distinctCalls(panel)),
      overlays,
    ],
  });
  Object.assign(drawn.dataset, { scale, fromNs: view[0], toNs: view[1] });
  return drawn;
}

/** @param {[key: string, title: string][]} pairs */
const columnsOf = (pairs) => pairs.map(([key, title]) => ({ key, title }));

const CALL_COLUMNS = columnsOf([
  ["rank", "rank"],
  ["function", "function"],
  ["site", "called at"],
  ["gross_wait_ns", "gross wait"],
  ["net_wait_ns", "net wait"],
  ["probes_ns", "probes"],
  ["gross_begin_ns", "gross begin"],
  ["gross_end_ns", "gross end"],
  ["net_begin_ns", "net begin"],
  ["net_end_ns", "net end"],
  ["calls", "calls"],
  ["thread", "thread"],
]);
const SHARE_COLUMNS = columnsOf([
  ["time", "timeline"],
  ["first_rank", "from rank"],
  ["last_rank", "to rank"],
  ["begin_ns", "begin"],
  ["end_ns", "end"],
  ["waiting_percent", "waiting"],
  ["polling_percent", "polling"],
  ["mpi_percent", "in MPI"],
  ["probe_percent", "probes"],
]);

/** @param {Timeline} timeline Those of panelRows(). */
export const panelColumns = ({ detail }) => (detail ? CALL_COLUMNS : SHARE_COLUMNS);

/**
 * The calls in view, in both times; from a summary, the shares in one.
 * @param {Panel} panel
 * @returns {Row[]}
 */
export function panelRows(panel) {
  const { timeline, scale, view } = panel;
  return timeline.lanes.flatMap(({ first_rank, last_rank, thread }, lane) => {
    if (timeline.detail)
      return timeline.calls(scale, lane, view).map(({ gross, net, ...call }) => ({
        ...{
          rank: first_rank,
          thread,
          function: call.function,
          site: call.site,
          calls: call.polls || 1,
        },
        ...{ gross_begin_ns: gross[0], gross_end_ns: gross[4], gross_wait_ns: gross[2] - gross[1] },
        probes_ns: gross[1] - gross[0] + gross[4] - gross[3],
        ...{ net_begin_ns: net[1], net_end_ns: net[3], net_wait_ns: net[2] - net[1] },
      }));
    const columns = countColumns(panel);
    const shares = columnShares(timeline, scale, lane, view, columns);
    const edge = d3.scaleLinear([0, columns], view).interpolate(d3.interpolateRound);
    const [first, last] = timeline.lanes[lane][scale] ?? [Infinity, -Infinity];
    const inLane = d3
      .range(columns)
      .filter((column) => edge(column + 1) > first && edge(column) < last);
    return inLane.map((column) => {
      /** @type {Row} */
      const row = {
        time: scale,
        first_rank,
        last_rank,
        begin_ns: edge(column),
        end_ns: edge(column + 1),
      };
      for (const [index, name] of ACTIVITIES.entries())
        row[`${name}_percent`] = Math.round(1000 * shares[index][column]) / 10;
      return row;
    });
  });
}

/**
 * @param {Panel} panel
 * @param {number} lane
 * @param {number} fraction Of the width.
 */
export function describePoint(panel, lane, fraction) {
  const { timeline, scale, view, width } = panel;
  const pixel_ns = (view[1] - view[0]) / width;
  const time_ns = view[0] + fraction * width * pixel_ns;
  const [first, last] = timeline.lanes[lane]?.[scale] ?? [Infinity, -Infinity];
  if (time_ns < first || time_ns > last) return "";
  const unit = timeUnit(Math.abs(time_ns), pixel_ns);
  const where = `${timeline.names[lane]} at ${unit.digits(time_ns)} ${unit.name}`;
  /** @type {Extent} */
  const near = [time_ns - pixel_ns, time_ns + pixel_ns];
  const calls = timeline.calls(scale, lane, near);
  if (timeline.summary || calls.length > 2) {
    const shares = columnShares(timeline, scale, lane, near, 1);
    const parts = ACTIVITIES.map(
      (name, index) =>
        `${name === "mpi" ? "in MPI" : name} ${spellPercent(100 * shares[index][0])}`,
    );
    return `${where}: ${parts.join(", ")}`;
  }
  const call = d3.greatest(calls, (one) => one[scale][4] - one[scale][0]);
  if (!call) return `${where}: computing`;
  const { gross, net } = call;
  return (
    `${where}: ${call.polls ? `${plural(call.polls, "empty poll")} with ` : ""}${call.function}` +
    `${call.site && `, ${call.site}`}. Gross ${spellNs(gross[4] - gross[0])} (waiting ` +
    `${spellNs(gross[2] - gross[1])}, probes ${spellNs(gross[1] - gross[0] + gross[4] - gross[3])}); ` +
    `net ${spellNs(net[3] - net[1])} (waiting ${spellNs(net[2] - net[1])}).`
  );
}
