// Saving a figure as SVG, and its data as CSV.
import { element } from "report/dom.js";
import { COLOURS, FONT, textWidth } from "report/drawing.js";

const MARGIN = 12;
const LINE_HEIGHT = 18;
const LONGEST_NAME_PART = 60;

/** @typedef {{source: string, name: string, choices: string[]}} Origin */

/**
 * As in "results_overhead-by-bytes_pingpong-amortized-time".
 * @param {Origin} origin
 */
function fileStem({ source, name, choices }) {
  /** @param {string} text */
  const plain = (text) => text.match(/[\p{L}\p{N}]+(\.\d+)?/gu)?.join("-") ?? "";
  const parts = [
    plain(source).slice(-LONGEST_NAME_PART),
    name,
    plain(choices.join(" ")).slice(0, 2 * LONGEST_NAME_PART),
  ];
  return parts.filter(Boolean).join("_");
}

/**
 * @param {string} name
 * @param {string} type
 * @param {string} text
 */
function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * A spreadsheet would run text that starts like a formula.
 * @param {Row[string]} value
 */
const inert = (value) =>
  typeof value === "string" && /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;

/**
 * The fields behind the columns, and then the source. What was not measured is empty.
 * @template {object} Item
 * @param {Origin} origin
 * @param {import("report/table.js").Column<Item>[]} columns
 * @param {Item[]} rows
 */
export function saveCsv(origin, columns, rows) {
  const fields = columns.flatMap((column) => column.fields ?? column.key);
  const lines = rows.map((row) =>
    [...fields.map((field) => /** @type {Row} */ (row)[field]), origin.source].map(inert),
  );
  const text = d3.csvFormatRows(/** @type {string[][]} */ ([[...fields, "source"], ...lines]));
  download(`${fileStem(origin)}.csv`, "text/csv", `${text}\n`);
}

/**
 * One picture: the title, the source and the choices, and the pieces one above the other.
 * @param {Origin} origin
 * @param {string} title
 * @param {Element[]} pieces
 */
export function saveSvg(origin, title, pieces) {
  const picture = d3.create("svg").style("font", FONT);
  picture.append("rect").attr("width", "100%").attr("height", "100%").attr("fill", "white");
  const subtitle = [origin.source, ...origin.choices].join(" · ");
  let [width, height] = [Math.max(1.2 * textWidth(title), textWidth(subtitle)), MARGIN];
  /** @param {string} text */
  function addLine(text) {
    height += LINE_HEIGHT;
    return picture
      .append("text")
      .attr("x", MARGIN)
      .attr("y", height - MARGIN / 2)
      .text(text);
  }
  addLine(title).attr("font-weight", "bold");
  addLine(subtitle).attr("fill", COLOURS.grey);
  height += MARGIN / 2;
  for (const piece of pieces) {
    const place = picture.append("g").attr("transform", `translate(${MARGIN},${height})`);
    place.node()?.append(piece.cloneNode(true));
    width = Math.max(width, Number(piece.getAttribute("width")));
    height += Number(piece.getAttribute("height"));
  }
  picture.selectAll('[aria-label="tip"], title').remove();
  picture.attr("width", Math.ceil(width) + 2 * MARGIN).attr("height", height + MARGIN);
  const text = new XMLSerializer().serializeToString(/** @type {Node} */ (picture.node()));
  // XML has no way to hold most control characters.
  download(
    `${fileStem(origin)}.svg`,
    "image/svg+xml",
    text.replace(/[^\t\n\r -\ufffd]/g, "\ufffd"),
  );
}
