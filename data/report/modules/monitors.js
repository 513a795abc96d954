// Telling monitors apart in a figure, and hiding some.
import { content } from "report/content.js";
import { checkbox, element } from "report/dom.js";
import { COLOURS } from "report/drawing.js";

export const CONTROL = "none";

const { blue, orange, green, vermilion, purple, sky, grey } = COLOURS;
const PALETTE = [blue, orange, green, vermilion, purple, sky];

/** Those of the whole page, so that a monitor looks the same in every tab. */
const MONITORS = [
  ...new Set(content.parts.flatMap((part) => ("specs" in part ? Object.keys(part.specs) : []))),
].filter((name) => name !== CONTROL);

/** @param {string} name Each has a colour and a shape of its own. The control is grey. */
function monitorKey(name) {
  const place = MONITORS.indexOf(name);
  return {
    name,
    colour: name === CONTROL ? grey : PALETTE[place % PALETTE.length],
    symbol: d3.symbolsFill[(place + 1) % d3.symbolsFill.length],
  };
}

/** @param {{monitor: string}} row */
export const colourOf = (row) => monitorKey(row.monitor).colour;

/** @param {{monitor: string}} row */
export const symbolOf = (row) => monitorKey(row.monitor).symbol;

/**
 * A box to tick for each monitor. The last one that is ticked cannot be cleared.
 * @param {string[]} monitors
 */
export function monitorChooser(monitors) {
  const boxes = monitors.map(checkbox);
  const made = element(
    "span",
    { class: "ticks", role: "group", "aria-label": "Monitors" },
    "Monitors",
    ...boxes.map((box) => box.element),
  );
  const shown = () => monitors.filter((_, place) => boxes[place].value());
  made.addEventListener("click", (event) => {
    if (!shown().length) event.preventDefault();
  });
  return {
    element: made,
    shown,
    choices: () =>
      monitors.filter((name) => !shown().includes(name)).map((name) => `without ${name}`),
    /**
     * @template {{monitor: string}} Item
     * @param {Item[]} rows
     */
    filter: (rows) => rows.filter((row) => shown().includes(row.monitor)),
    /** @param {{monitor: string}[]} rows */
    keys: (rows) =>
      monitors.filter((name) => rows.some((row) => row.monitor === name)).map(monitorKey),
  };
}
