// What is drawn over the lanes of a timeline: the critical path, races and a finding.
import { COLOURS } from "report/drawing.js";
import { LANE_BOTTOM, LANE_TOP } from "report/lanes.js";

/** @typedef {import("report/lanes.js").Panel} Panel */

const PIXELS_A_SEGMENT = 8;

/** @typedef {{lane: number, mixed: boolean, begin: number, end: number}} Segment */

/**
 * In each short column, the lane that held the path longest.
 * @param {Panel} panel
 * @param {Segment[]} segments
 * @returns {Segment[]}
 */
function thinPath({ view, width }, segments) {
  const columns = Math.ceil(width / PIXELS_A_SEGMENT);
  const step = (view[1] - view[0]) / columns;
  const held = d3.range(columns).map(() => /** @type {Map<number, number>} */ (new Map()));
  for (const { lane, begin, end } of segments) {
    const to = Math.min((end - view[0]) / step, columns);
    let from = (begin - view[0]) / step;
    for (let column = Math.floor(from); from < to; from = ++column)
      held[column].set(lane, (held[column].get(lane) ?? 0) + Math.min(to, column + 1) - from);
  }
  return held.flatMap((lanes, column) => {
    const [lane] = d3.greatest(lanes, ([, length]) => length) ?? [];
    const begin = view[0] + column * step;
    const end = Math.min(begin + step, segments[segments.length - 1].end);
    return lane === undefined ? [] : [{ lane, mixed: true, begin, end }];
  });
}

/** @param {Panel} panel A line along the foot of a lane; dashed where it stands for many short segments. */
export function pathMarks(panel) {
  const { timeline, scale, view, width, laneHeight } = panel;
  const offset = scale === "gross" ? 2 : 4;
  const visible = timeline.path.flatMap((numbers) => {
    const [begin, end] = [
      Math.max(numbers[offset], view[0]),
      Math.min(numbers[offset + 1], view[1]),
    ];
    return end >= begin ? [{ lane: numbers[0], mixed: numbers[1] > 0, begin, end }] : [];
  });
  const segments = visible.length > width / PIXELS_A_SEGMENT ? thinPath(panel, visible) : visible;
  const hops = d3.pairs(segments).filter((pair) => pair.every((it) => it.lane >= 0 && !it.mixed));
  const paint = { stroke: COLOURS.green, strokeWidth: laneHeight < 12 ? 2 : 3.5 };
  /** @param {Segment} segment */
  const y = (segment) => segment.lane + LANE_BOTTOM + (laneHeight > 40 ? 2 / laneHeight : 0);
  const drawn = segments.filter((segment) => segment.lane >= 0);
  const line = { ...paint, x1: "begin", x2: "end", y };
  return [
    Plot.ruleX(hops, {
      ...paint,
      strokeWidth: 2,
      x: ([, to]) => to.begin,
      y1: ([from]) => y(from),
      y2: ([, to]) => y(to),
    }),
    Plot.ruleY(drawn, { ...line, filter: (segment) => !segment.mixed }),
    Plot.ruleY(drawn, { ...line, filter: "mixed", strokeDasharray: "5 3" }),
  ];
}

export const RACE_KEYS = [
  { name: "race", colour: COLOURS.ink, symbol: d3.symbolTriangle, hollow: true },
  { name: "race that the monitor flipped", colour: COLOURS.ink, symbol: d3.symbolTriangle },
];

/** @typedef {Record<Timescale, Extent> & {lane: number}} Episode */

/**
 * Races crowd together, so the flipped ones are drawn last.
 * @param {Panel} panel
 * @param {(Episode & {flipped: boolean})[]} races
 */
export const raceMark = ({ scale, view }, races) =>
  Plot.dot(
    d3.sort(races, (race) => race.flipped),
    {
      filter: ({ [scale]: [time_ns] }) => time_ns >= view[0] && time_ns <= view[1],
      x: (race) => race[scale][0],
      y: (race) => race.lane + LANE_TOP,
      r: 4,
      symbol: "triangle",
      stroke: COLOURS.ink,
      strokeWidth: 1,
      fill: (race) => (race.flipped ? COLOURS.ink : "white"),
    },
  );

/**
 * @param {Panel} panel
 * @param {Episode} episode
 */
export function focusMark({ scale, view }, { lane, [scale]: [begin, end] }) {
  const box = { x1: Math.max(begin, view[0]), x2: Math.min(end, view[1]), y1: lane, y2: lane + 1 };
  return Plot.rect(box.x2 >= box.x1 ? [box] : [], {
    ...{ x1: "x1", x2: "x2", y1: "y1", y2: "y2", insetLeft: -3, insetRight: -3, r: 3 },
    ...{ stroke: COLOURS.ink, strokeWidth: 2.5, className: "focus" },
  });
}
