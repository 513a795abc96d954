// What is in view. Both timelines have one scale, and at the pivot they show the same point of the
// program.
import { TIMESCALES } from "report/tracks.js";

/** @typedef {import("report/tracks.js").OpenTimeline} OpenTimeline */
/** @typedef {Record<Timescale, number>} Instant */

/** Of the width: a zoom that is aimed this near the framed episode means that. */
const NEAR = 0.01;

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(Math.min(value, most), least);

export class Viewport {
  /** @param {OpenTimeline} timeline */
  constructor(timeline) {
    const { gross, net } = timeline.bounds;
    this.timeline = timeline;
    this.whole_ns = Math.max(gross[1] - gross[0], net[1] - net[0]);
    this.span_ns = this.whole_ns;
    this.start = { gross: gross[0], net: net[0] };
    /** As a fraction of the width. */
    this.pivot = 0;
    /** @type {Instant | undefined} Where the framed episode begins. */
    this.framed = undefined;
    /** @type {Map<number, Record<Timescale, number[]>>} */
    this.ties = new Map();
    /** The lane that keeps the two timelines in step. */
    this.lane = timeline.lanes.findIndex((lane) => lane.gross);
  }

  /**
   * @param {Timescale} scale
   * @returns {Extent}
   */
  view(scale) {
    return [this.start[scale], this.start[scale] + this.span_ns];
  }

  /**
   * The same instant of a lane on the other timescale.
   * @param {Timescale} scale
   * @param {number} time_ns
   */
  translate(scale, time_ns, lane = this.lane) {
    const ties = this.ties.get(lane) ?? this.timeline.ties(lane);
    this.ties.set(lane, ties);
    const other = scale === "gross" ? "net" : "gross";
    const [from, to] = [scale, other].map((name) => {
      const known = /** @type {Timescale} */ (name);
      return ties[known].length ? ties[known] : this.timeline.bounds[known];
    });
    const after = d3.bisectLeft(from, time_ns);
    const near = Math.min(after, from.length - 1);
    if (after === 0 || after === from.length) return to[near] + time_ns - from[near];
    const share = (time_ns - from[after - 1]) / (from[after] - from[after - 1]);
    return to[after - 1] + share * (to[after] - to[after - 1]);
  }

  /**
   * @param {Timescale} scale
   * @param {number} fraction Of the width.
   * @returns {Instant}
   */
  instantAt(scale, fraction) {
    const time_ns = this.start[scale] + fraction * this.span_ns;
    const other_ns = this.translate(scale, time_ns);
    return scale === "gross"
      ? { gross: time_ns, net: other_ns }
      : { gross: other_ns, net: time_ns };
  }

  /**
   * Puts an instant at the pivot of both timelines, as far as their ends allow.
   * @param {Instant} instant
   * @param {number} pivot
   * @param {number} span_ns
   */
  place(instant, pivot, span_ns) {
    this.span_ns = this.allowedSpan(span_ns);
    this.pivot = pivot;
    for (const scale of TIMESCALES) {
      const [first] = this.timeline.bounds[scale];
      const wanted = instant[scale] - pivot * this.span_ns;
      this.start[scale] = clamp(wanted, first, first + this.whole_ns - this.span_ns);
    }
  }

  /** @param {number} span_ns */
  allowedSpan(span_ns) {
    return Math.min(Math.max(span_ns, this.timeline.finest_ns), this.whole_ns);
  }

  /**
   * @param {number} factor Above 1 zooms in.
   * @param {{scale: Timescale, fraction: number}} [aim] What stays where it is; else the framed
   * episode if that is in view, or the middle.
   */
  zoom(factor, aim) {
    const { scale, fraction } = aim ?? { scale: TIMESCALES[0], fraction: 0.5 };
    const at = ((this.framed?.[scale] ?? Number.NaN) - this.start[scale]) / this.span_ns;
    const follows = aim ? Math.abs(at - fraction) < NEAR : at >= 0 && at <= 1;
    if (this.framed && follows) this.place(this.framed, at, this.span_ns / factor);
    else this.place(this.instantAt(scale, fraction), fraction, this.span_ns / factor);
  }

  /**
   * @param {number} widths To the right.
   * @param {Timescale} scale
   */
  pan(widths, scale = "gross") {
    const { gross, net, [scale]: own } = this.timeline.bounds;
    if (this.start[scale] + widths * this.span_ns <= own[0])
      this.place({ gross: gross[0], net: net[0] }, 0, this.span_ns);
    else this.place(this.instantAt(scale, this.pivot + widths), this.pivot, this.span_ns);
  }

  /**
   * Puts one episode in the middle, with some of what surrounds it.
   * @param {number} lane
   * @param {Record<Timescale, Extent>} episode
   * @param {number} least_ns
   */
  frame(lane, { gross, net }, least_ns) {
    const length_ns = Math.max(gross[1] - gross[0], net[1] - net[0]);
    const span_ns = this.allowedSpan(Math.max(3 * length_ns, least_ns));
    this.lane = lane;
    this.framed = { gross: gross[0], net: net[0] };
    this.place(this.framed, (1 - length_ns / span_ns) / 2, span_ns);
  }
}
