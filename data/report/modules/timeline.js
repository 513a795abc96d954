// The gross timeline above the net one, with their controls.
import { goTo } from "report/address.js";
import * as arrows from "report/arrows.js";
import { commandForEpisode, commandForView, spellRanks } from "report/commands.js";
import { button, checkbox, code, element, notice, section } from "report/dom.js";
import { COLOURS, LINE_SYMBOL, legend } from "report/drawing.js";
import { figure } from "report/figure.js";
import { attachGestures, MOVES } from "report/gestures.js";
import { ACTIVITY_KEYS, COMPUTING_KEY, distinctCalls } from "report/lanes.js";
import * as overlays from "report/overlays.js";
import {
  describePoint,
  drawPanel,
  MARGINS,
  panelColumns,
  panelRows,
  panelSizes,
} from "report/panel.js";
import { plural, spellCount, spellNs, timeUnit } from "report/spell.js";
import { openTimeline, TIMESCALES } from "report/tracks.js";
import { Viewport } from "report/viewport.js";

/**
 * Brings something into view. Without `net`, it is an instant.
 * @typedef {(what: {label: string, rank: number, gross: Extent, net?: Extent}) => void} Show
 */

const CALLS_AROUND_AN_INSTANT = 8;

const NOTE =
  "Scroll with Ctrl, pinch or double-click to zoom, and drag to move; or use the keys + − ← → " +
  "and 0. Both timelines have one scale, and show the same point of the program where you zoom. " +
  "Where calls are too dense to draw, a colour's height is its share of the time, and a dashed " +
  "critical path names only the rank that held it longest.";

/** @param {RecordingPart} part */
function selectionNotice({ request: { from_ns, to_ns, ranks } }) {
  const unit = timeUnit(Math.max(Math.abs(from_ns ?? 0), to_ns ?? 0), 1);
  /** @param {number} time_ns */
  const spell = (time_ns) => `${Number(unit.digits(time_ns))} ${unit.name}`;
  const limits = [
    ranks.length > 0 && `ranks ${spellRanks(ranks)}`,
    from_ns !== null && `gross time from ${spell(from_ns)}`,
    to_ns !== null && `${from_ns === null ? "gross time " : ""}up to ${spell(to_ns)}`,
  ].filter(Boolean);
  const rest = "The verdict, the findings and the counts of races are of the whole run.";
  return (
    limits.length > 0 &&
    notice(
      `The timeline, its critical path and the messages cover only ${limits.join(", ")}. ${rest}`,
    )
  );
}

/**
 * @param {import("report/tracks.js").OpenTimeline} timeline
 * @param {HTMLElement} command
 */
function summaryNotice({ summary, lanes, most_calls }, command) {
  if (!summary) return null;
  const threads = d3.sum(lanes, (lane) => lane.threads);
  const why =
    threads > lanes.length
      ? `${spellCount(threads)} ranks and threads share ${lanes.length} rows`
      : `a page holds up to ${spellCount(most_calls)} calls and as many messages`;
  return notice(
    element("strong", {}, "This is a summary"),
    ` in steps of ${spellNs(summary.bin_ns)}, without single calls or messages: ${why}. `,
    "For the detail in the middle of the present view, run ",
    command,
  );
}

class TimelineView {
  /**
   * @param {RecordingPart} part
   * @param {Timeline} packed
   * @param {Race[]} races
   */
  constructor(part, packed, races) {
    this.part = part;
    this.timeline = openTimeline(packed);
    this.viewport = new Viewport(this.timeline);
    this.races = races.flatMap(({ rank, time_s, flipped }) => {
      const episode = this.locate(rank, [time_s * 1e9, time_s * 1e9]);
      return episode ? [{ ...episode, flipped }] : [];
    });
    /** @type {(overlays.Episode & {rank: number}) | undefined} */
    this.focus = undefined;
    this.messages = checkbox("messages");
    this.messages.element.hidden = !this.timeline.messages.length;
    this.path = checkbox("critical path");
    this.command = code("");
    this.status = element("p", { class: "notice", role: "status" });
    this.reading = element("p", { class: "reading" }, "Point at a row or an arrow to read it.");
    this.sizes = panelSizes(this.timeline, 0);
    this.frameRequested = false;
    /** @type {Record<Timescale, import("report/tracks.js").Message[]>} */
    this.drawnMessages = { gross: [], net: [] };

    const moves = Object.entries(MOVES).map(([label, move]) =>
      button(label, () => {
        move(this.viewport);
        this.redraw();
      }),
    );
    const controls = [
      { element: element("span", { class: "buttons" }, ...moves), choices: () => this.choices() },
      this.messages,
      this.path,
    ];
    this.figure = figure({
      name: "timeline",
      note: NOTE,
      controls,
      draw: (width) => this.draw(width),
    });
    const { canvas } = this.figure;
    this.figure.element.classList.add("timeline");
    canvas.tabIndex = 0;
    canvas.role = "application";
    canvas.after(this.reading);
    attachGestures(
      canvas,
      this.viewport,
      (event) => this.pointAt(event),
      () => this.redraw(),
    );
    canvas.addEventListener("pointermove", (event) => this.read(event));
  }

  /** @param {MouseEvent} event */
  read(event) {
    const { scale, level, fraction } = this.pointAt(event);
    const panel = this.panel(scale);
    const message = arrows.messageAt(panel, this.drawnMessages[scale], level, fraction);
    const words = message
      ? arrows.describeMessage(panel, message)
      : describePoint(panel, Math.floor(level), fraction);
    if (words) this.reading.textContent = words;
  }

  /** What tells one saved view from another. */
  choices() {
    const [from, to] = this.viewport.view("gross");
    const { digits, name } = timeUnit(Math.max(-from, to), (to - from) / 100);
    return [`gross ${digits(from)} to ${digits(to)} ${name}`];
  }

  /** @param {Timescale} scale */
  panel(scale) {
    const latest_ns = Math.max(...this.viewport.view("gross").map(Math.abs));
    return {
      ...this.sizes,
      timeline: this.timeline,
      scale,
      view: this.viewport.view(scale),
      latest_ns,
    };
  }

  /** @param {MouseEvent} event */
  pointAt({ clientX, clientY }) {
    const [gross, net] = [...this.figure.canvas.children]
      .slice(-2)
      .map((svg) => svg.getBoundingClientRect());
    const scale = clientY < net.top ? TIMESCALES[0] : TIMESCALES[1];
    const { top, left } = scale === "gross" ? gross : net;
    const { marginLeft, width, laneHeight } = this.sizes;
    const level = (clientY - top - MARGINS.marginTop) / laneHeight;
    return { scale, level, fraction: (clientX - left - marginLeft) / width };
  }

  /**
   * Undefined if the timeline does not cover it.
   * @param {number} rank
   * @param {Extent} gross
   * @param {Extent} [net]
   */
  locate(rank, gross, net) {
    const { ranks } = this.part.request;
    const rankLane = this.timeline.laneOf(rank);
    if (rankLane < 0) return undefined;
    const lane = this.timeline.threadAt(rankLane, gross[1]);
    const [first, last] = this.timeline.lanes[lane].gross ?? [Infinity, -Infinity];
    const chosen = !ranks.length || ranks.some(([low, high]) => low <= rank && rank <= high);
    if (!chosen || gross[1] < first || gross[0] > last) return undefined;
    const time_ns = this.viewport.translate("gross", gross[0], lane);
    return { rank, lane, gross, net: net ?? /** @type {Extent} */ ([time_ns, time_ns]) };
  }

  /** @type {Show} */
  show({ label, rank, gross, net }) {
    this.focus = this.locate(rank, gross, net);
    if (this.focus) {
      const { lane } = this.focus;
      const calls = this.timeline.calls("gross", lane, [-Infinity, gross[0]]);
      const earlier_ns = calls.slice(-CALLS_AROUND_AN_INSTANT)[0]?.gross[0] ?? gross[0];
      this.viewport.frame(lane, this.focus, net ? 0 : 2 * (gross[0] - earlier_ns));
      this.status.textContent = `In the black frame: ${label}.`;
    } else {
      const command = code(commandForEpisode(this.part, rank, gross));
      this.status.replaceChildren(`Outside this timeline: ${label}. To see it, run `, command);
    }
    this.figure.redraw();
    this.figure.canvas.focus({ preventScroll: true });
    goTo(/** @type {HTMLElement} */ (this.figure.element.parentElement));
  }

  /** At most once for each frame, however fast the gestures come. */
  redraw() {
    if (this.frameRequested) return;
    this.frameRequested = true;
    requestAnimationFrame(() => {
      this.frameRequested = false;
      this.figure.redraw();
    });
  }

  /** @param {Timescale} scale */
  drawTimescale(scale) {
    const panel = this.panel(scale);
    const messages = this.messages.value() ? arrows.messagesInView(panel) : [];
    const crowded = messages.length > arrows.mostMessages(panel);
    this.drawnMessages[scale] = crowded ? [] : messages;
    const hidden = [
      this.timeline.detail && !distinctCalls(panel) && "single calls",
      crowded && plural(messages.length, "message"),
    ].filter(Boolean);
    const marks = [
      this.path.value() ? overlays.pathMarks(panel) : null,
      arrows.messageMarks(panel, this.drawnMessages[scale]),
      overlays.raceMark(panel, this.races),
      this.focus && overlays.focusMark(panel, this.focus),
    ];
    return drawPanel(panel, marks, hidden.length ? `zoom in for ${hidden.join(" and ")}` : "");
  }

  /** @param {number} width */
  draw(width) {
    const { timeline, viewport } = this;
    this.sizes = panelSizes(timeline, width);
    const rank = this.focus?.rank ?? timeline.lanes[0].first_rank;
    if (timeline.summary)
      this.command.textContent = commandForView(this.part, timeline, viewport.view("gross"), rank);
    /** @type {import("report/drawing.js").Key[]} */
    const keys = [COMPUTING_KEY, ...ACTIVITY_KEYS];
    if (this.path.value())
      keys.push({
        name: "critical path, at its rank's foot",
        colour: COLOURS.green,
        symbol: LINE_SYMBOL,
      });
    if (this.races.length) keys.push(...overlays.RACE_KEYS);
    const whole = viewport.span_ns === viewport.whole_ns;
    return {
      title: `${timeline.summary ? "Summarised gross" : "Gross"} and net timelines: ${whole ? "all " : ""}${spellNs(viewport.span_ns)} in view`,
      pieces: [legend(keys, width), ...TIMESCALES.map((scale) => this.drawTimescale(scale))],
      columns: panelColumns(timeline),
      rows: () =>
        TIMESCALES.slice(0, timeline.detail ? 1 : 2).flatMap((scale) =>
          panelRows(this.panel(scale)),
        ),
    };
  }
}

/**
 * @param {RecordingPart} part
 * @param {Timeline} packed
 * @param {Race[]} races
 * @returns {{element: HTMLElement, show: Show}}
 */
export function timelineSection(part, packed, races) {
  const view = new TimelineView(part, packed, races);
  const notices = [selectionNotice(part), summaryNotice(view.timeline, view.command)];
  return {
    element: section("Timeline", ...notices, view.status, view.figure.element),
    show: (what) => view.show(what),
  };
}
