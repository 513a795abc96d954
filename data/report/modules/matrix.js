// Who sent how much to whom.
import { chooser, paragraph, section } from "report/dom.js";
import { COLOURS, legend, plot, textWidth } from "report/drawing.js";
import { figure } from "report/figure.js";
import { plural, spellBytes, spellCount } from "report/spell.js";

const SHADES = ["#c6dbef", "#9ecae1", "#6baed6", "#2171b5", "#08306b"];
const [LEAST_TILE, MOST_TILE, MOST_SIDE] = [4, 96, 576];

/** @typedef {{from: string, to: string, messages: number, bytes: number}} Pair */

/**
 * Classes of equal ratio, and fewer of them where the values lie close together.
 * @param {number[]} values
 * @param {(value: number) => string} spell
 */
function shading(values, spell) {
  const [least = 1, most = 1] = d3.extent(values, (value) => Math.max(value, 1));
  const count = Math.min(Math.ceil(Math.log2(most / least)) || 1, SHADES.length);
  /** @param {number} value */
  const classOf = (value) =>
    Math.min(
      Math.floor((count * Math.log(Math.max(value, 1) / least)) / Math.log(most / least)) || 0,
      count - 1,
    );
  /** @param {number} value */
  const shade = (value) =>
    count === 1 ? 2 : Math.round((classOf(value) * (SHADES.length - 1)) / (count - 1));
  const keys = d3
    .sort(d3.groups(values, shade), ([index]) => index)
    .map(([index, members]) => {
      const ends = new Set([d3.min(members) ?? 0, d3.max(members) ?? 0].map(spell));
      return { name: [...ends].join(" to "), colour: SHADES[index] };
    });
  return { shade, keys };
}

/**
 * @param {string[]} names
 * @param {Pair[]} pairs
 * @param {"messages" | "bytes"} measure
 * @param {number} width
 */
function matrixPlot(names, pairs, measure, width) {
  const spell = measure === "bytes" ? spellBytes : spellCount;
  const { shade, keys } = shading(
    pairs.map((pair) => pair[measure]),
    spell,
  );
  const nameWidth = (d3.max(names, textWidth) ?? 0) + 10;
  const marginLeft = nameWidth + 24;
  const room = Math.min(width - marginLeft - nameWidth / 2, MOST_SIDE);
  const tile = Math.max(Math.min(Math.floor(room / names.length), MOST_TILE), LEAST_TILE);
  /** @param {number} length Of a label. */
  const ticks = (length) =>
    names.filter((_, index) => index % 2 ** Math.max(Math.ceil(Math.log2(length / tile)), 0) === 0);
  const axis = { domain: names, tickSize: 0, padding: 0 };
  const place = { x: "to", y: "from" };
  const fits = pairs.every((pair) => tile > 40 && textWidth(spell(pair[measure])) < tile - 4);
  const drawn = plot({
    width: marginLeft + tile * names.length + nameWidth / 2,
    height: tile * names.length + 44,
    ...{ marginLeft, marginRight: nameWidth / 2, marginTop: 40, marginBottom: 4 },
    x: { ...axis, axis: "top", label: "receiving rank", ticks: ticks(nameWidth) },
    y: { ...axis, label: "sending rank", ticks: ticks(15) },
    marks: [
      Plot.cell(pairs, {
        ...place,
        inset: tile > 8 ? 0.5 : 0,
        fill: (pair) => SHADES[shade(pair[measure])],
        title: (it) =>
          `${it.from} to ${it.to}\n${plural(it.messages, "message")}, ${spellBytes(it.bytes)}`,
      }),
      Plot.text(fits ? pairs : [], {
        ...place,
        text: (pair) => spell(pair[measure]),
        fill: (pair) => (shade(pair[measure]) > 2 ? "white" : COLOURS.ink),
        pointerEvents: "none",
      }),
      Plot.frame({ stroke: COLOURS.grey }),
    ],
  });
  return [legend([{ name: "no message", colour: "white" }, ...keys], width), drawn];
}

/** @param {Matrix} matrix */
export function matrixSection({ groups, pairs }) {
  if (!pairs.length)
    return section(
      "Messages",
      paragraph("No point-to-point message was matched in this time and these ranks."),
    );
  const names = groups.map(([first, last]) => (first === last ? `${first}` : `${first}–${last}`));
  const named = pairs.map(([from, to, messages, bytes]) => ({
    from: names[from],
    to: names[to],
    messages,
    bytes,
  }));
  /** @type {[string, "messages" | "bytes"][]} */
  const measures = [
    ["bytes", "bytes"],
    ["messages", "messages"],
  ];
  const measure = chooser("Count", measures);
  const grouped = groups.some(([first, last]) => first !== last);
  const chart = figure({
    name: "communication-matrix",
    note:
      "Matched point-to-point messages; collective and one-sided calls are not in it." +
      (grouped
        ? " This is a summary, of ranks in groups: choose up to 64 with --ranks to see each."
        : ""),
    controls: [measure],
    draw: (width) => ({
      title: `The communication matrix, in ${measure.name()}`,
      rows: () => named,
      columns: [
        { key: "from", title: "sending rank" },
        { key: "to", title: "receiving rank" },
        ...d3
          .sort(measures, ([, key]) => key !== measure.value())
          .map(([title, key]) => ({ key, title })),
      ],
      pieces: matrixPlot(names, named, measure.value(), width),
    }),
  });
  return section("Messages", chart.element);
}
