// The messages of a timeline, as arrows from the send's entry to the receive's exit.
import { LANE_BOTTOM, LANE_TOP } from "report/lanes.js";
import { spellBytes, spellNs, timeUnit } from "report/spell.js";
import { TIMESCALES } from "report/tracks.js";

/** @typedef {import("report/lanes.js").Panel} Panel */
/** @typedef {import("report/tracks.js").Message} Message */

const PIXELS_A_MESSAGE = 5;
const REACH_PIXELS = 4;

/** @param {Panel} panel */
export const messagesInView = ({ timeline, scale, view }) =>
  timeline.messages.filter(
    ({ [scale]: [sent, received] }) => received >= view[0] && sent <= view[1],
  );

/** @param {Panel} panel */
export const mostMessages = ({ timeline, width }) =>
  (width / PIXELS_A_MESSAGE) * Math.min(Math.max(timeline.lanes.length / 4, 1), 4);

/**
 * It is cut to the view: deep in a zoom, it would end too far out for a browser to draw.
 * @param {Panel} panel
 * @param {Message} message
 */
function lineOf({ scale, view }, { from, to, [scale]: [sent, received] }) {
  const [start, finish] = from < to ? [LANE_BOTTOM - 0.1, LANE_TOP] : [LANE_TOP + 0.1, LANE_BOTTOM];
  const level = d3.scaleLinear([sent, received], [from + start, to + finish]);
  const [x1, x2] = [Math.max(sent, view[0]), Math.min(received, view[1])];
  const [y1, y2] = received > sent ? [level(x1), level(x2)] : level.range();
  return { x1, x2, y1, y2, arrives: received <= view[1] };
}

/**
 * @param {Panel} panel
 * @param {Message[]} messages
 */
export function messageMarks(panel, messages) {
  const lines = messages.map((message) => lineOf(panel, message));
  const options = { x1: "x1", x2: "x2", y1: "y1", y2: "y2", strokeWidth: 1, strokeOpacity: 0.8 };
  return [
    Plot.arrow(lines, { ...options, filter: "arrives", headLength: 9, headAngle: 40 }),
    Plot.link(lines, { ...options, filter: (line) => !line.arrives }),
  ];
}

/**
 * The nearest of the messages, if its arrow is within reach of a point.
 * @param {Panel} panel
 * @param {Message[]} messages
 * @param {number} level In lanes from the top.
 * @param {number} fraction Of the width.
 */
export function messageAt(panel, messages, level, fraction) {
  const { view, width, laneHeight } = panel;
  const x = d3.scaleLinear(view, [-fraction * width, (1 - fraction) * width]);
  /** @param {Message} message In pixels, with the point as the origin. */
  function distance(message) {
    const { x1, x2, y1, y2 } = lineOf(panel, message);
    const [left, top] = [x(x1), (y1 - level) * laneHeight];
    const [across, down] = [x(x2) - left, (y2 - y1) * laneHeight];
    const along = -(left * across + top * down) / (across ** 2 + down ** 2) || 0;
    const share = Math.min(Math.max(along, 0), 1);
    return Math.hypot(left + share * across, top + share * down);
  }
  const nearest = d3.least(messages, distance);
  return nearest && distance(nearest) <= REACH_PIXELS ? nearest : undefined;
}

/**
 * @param {Panel} panel
 * @param {Message} message
 */
export function describeMessage({ timeline: { names } }, message) {
  const [gross, net] = TIMESCALES.map((scale) => {
    const [sent, received] = message[scale];
    const { digits, name } = timeUnit(Math.abs(received), Math.abs(received - sent) / 10 || 1);
    return (
      `sent at ${digits(sent)} ${name}, received at ${digits(received)} ${name}, ` +
      `${spellNs(received - sent)} later`
    );
  });
  const peers = `from ${names[message.from]} to ${names[message.to]}`;
  return `A message of ${spellBytes(message.bytes)} ${peers}. Gross: ${gross}. Net: ${net}.`;
}
