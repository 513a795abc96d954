// The frame of every figure: its title, controls, saving, and its numbers as a table.
import { aside, button, disclosure, element } from "report/dom.js";
import { saveCsv, saveSvg } from "report/save.js";
import { table } from "report/table.js";

const LEAST_WIDTH = 300;
const FIRST_ROWS = 30;

/**
 * The picture is drawn from the rows, and the table and the CSV hold the columns of the same rows.
 * @template Item
 * @typedef {object} Drawing
 * @property {string} title
 * @property {Element[]} pieces SVG, one above the other.
 * @property {() => Item[]} rows
 * @property {import("report/table.js").Column<Item>[]} columns
 */

/** @type {(() => void)[]} */
const fitters = [];

/** Draws the figures that are in the document now, so that what follows them finds its place. */
export function drawFigures() {
  for (const fit of fitters) fit();
}

/**
 * It is drawn once it has a width, and again when that or a control changes.
 * @template {object} Item
 * @param {object} options
 * @param {string} options.name Of the saved files, between the source and the choices.
 * @param {string} options.note How to read it.
 * @param {{element: HTMLElement, choices?: () => string[]}[]} [options.controls]
 * @param {(width: number) => Drawing<Item>} options.draw
 */
export function figure({ name, note, controls = [], draw }) {
  /** @type {Drawing<Item>} */
  let drawing = { title: "", pieces: [], rows: () => [], columns: [] };
  let drawnWidth = 0;
  const caption = element("figcaption");
  const canvas = element("div", { class: "drawing", role: "img" });
  const numbers = disclosure("Show the numbers", () =>
    table(drawing.title, drawing.columns, drawing.rows(), FIRST_ROWS),
  );
  const origin = () => ({
    source: canvas.closest("main")?.dataset.source ?? "",
    name,
    choices: controls.flatMap((control) => control.choices?.() ?? []),
  });
  const saving = element(
    "span",
    { class: "buttons saving" },
    button("Save SVG", () => saveSvg(origin(), drawing.title, drawing.pieces)),
    button("Save CSV", () => saveCsv(origin(), drawing.columns, drawing.rows())),
  );
  const bar = element("div", { class: "controls" }, ...controls.map((one) => one.element));

  function redraw() {
    drawnWidth = canvas.clientWidth;
    if (!drawnWidth) return;
    drawing = draw(Math.max(drawnWidth, LEAST_WIDTH));
    caption.textContent = drawing.title;
    canvas.setAttribute("aria-label", drawing.title);
    canvas.replaceChildren(...drawing.pieces);
    if (numbers.open) numbers.dispatchEvent(new Event("toggle"));
  }

  function fit() {
    if (canvas.clientWidth !== drawnWidth) redraw();
  }

  // Drawing changes the canvas's height, which an observer of the canvas would report as a loop.
  const ruler = element("div");
  new ResizeObserver(fit).observe(ruler);
  fitters.push(fit);
  bar.addEventListener("change", redraw);
  const parts = [caption, saving, bar, ruler, canvas, aside(note), numbers];
  return { element: element("figure", { "data-name": name }, ...parts), canvas, redraw };
}
