// Reading and saving the page's figures, and holding them to the commands' JSON.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { assertShows } from "./browser.js";

/** @typedef {import("playwright-core").Locator} Locator */
/** @typedef {import("./browser.js").Saved} Saved */
/** @typedef {Record<string, string>} Cells */

export const DOWNLOADS = "downloads";

const PATIENCE_MS = 30_000;
const IN_UNITS = /_(ns|s|percent)$/;

/** @type {(page: import("./browser.js").Page, name: string) => Locator} */
export const figureOf = (page, name) => page.locator(`figure[data-name="${name}"]`);

/**
 * @param {Locator} figure
 * @param {string} label
 */
const save = (figure, label) =>
  figure.locator("button", { hasText: label }).evaluate(async (button) => {
    /** @type {HTMLElement} */ (button).click();
    const { name, blob } = /** @type {Saved} */ (Reflect.get(window, "saved"));
    return { name, text: await blob.text() };
  });

/** @param {Locator} figure Lets the browser have its CSV, and waits for that on the disk. */
export async function checkDownload(figure) {
  const { text } = await save(figure, "Save CSV");
  await figure.evaluate(() => Reflect.get(window, "saved").release());
  const arrived = () =>
    readdirSync(DOWNLOADS).some(
      (file) =>
        !/\.(part|crdownload)$/.test(file) && readFileSync(`${DOWNLOADS}/${file}`, "utf8") === text,
    );
  for (const end_ms = Date.now() + PATIENCE_MS; !arrived(); await setTimeout(20))
    assert(Date.now() < end_ms, "the file did not arrive");
}

/** @param {Locator} figure Its SVG must be well-formed and drawn, and hold no tooltip. */
export async function saveSvg(figure) {
  const { name, text } = await save(figure, "Save SVG");
  const picture = await figure.page().evaluate((source) => {
    const root = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
    const count = (/** @type {string} */ selector) => root.querySelectorAll(selector).length;
    return {
      space: root.namespaceURI,
      faults: count('parsererror, script, title, [aria-label="tip"]'),
      shapes: count("svg svg path, svg svg rect"),
      words: [...root.querySelectorAll("text")].map((node) => node.textContent ?? ""),
    };
  }, text);
  assert.equal(picture.space, "http://www.w3.org/2000/svg");
  assert.equal(picture.faults, 0);
  assert(picture.shapes > 2);
  return { name, words: picture.words };
}

/** @param {Locator} figure The rows of its CSV must be of one length. */
export async function saveCsv(figure) {
  const { name, text } = await save(figure, "Save CSV");
  const [header, ...lines] = await figure.page().evaluate((csv) => d3.csvParseRows(csv), text);
  assert(lines.length > 0 && lines.every((line) => line.length === header.length));
  const rows = lines.map((line) => Object.fromEntries(line.map((cell, at) => [header[at], cell])));
  return { name, rows };
}

/**
 * Runs in the page. Makes each combination of the figure's choices, and then hides a monitor.
 * @param {HTMLElement} figure
 * @param {"x" | "y" | null} axis Along which the marks are measured.
 */
async function makeEveryChoice(figure, axis) {
  /** @type {<Found extends Element = HTMLElement>(selector: string, root?: Element) => Found[]} */
  const all = (selector, root = figure) => [...root.querySelectorAll(selector)].map(Object);
  /** @type {(node: Element, name: string) => number} */
  const at = (node, name) => Number(node.getAttribute(name));
  /** @param {Element} node Of a mark. */
  function pixelsOf(node) {
    const outline = node.getAttribute("transform") ?? node.getAttribute("d") ?? "";
    const numbers = outline.match(/-?[\d.]+(e-\d+)?/g) ?? [];
    if (node.tagName === "line") return [at(node, `${axis}1`), at(node, `${axis}2`)];
    if (node.tagName === "circle") return [at(node, `c${axis}`)];
    if (node.tagName === "rect") return [at(node, "x") + at(node, "width")];
    return numbers.filter((_, place) => place % 2 === (axis === "x" ? 0 : 1)).map(Number);
  }
  /** @param {string} selector */
  function measure(selector) {
    const scale = axis && Reflect.get(all(".drawing > svg").slice(-1)[0], "scale")(axis);
    return scale ? all(selector).flatMap(pixelsOf).map(scale.invert).map(Number) : [];
  }
  async function look() {
    all(".saving button")[1].click();
    const saved = /** @type {Saved} */ (Reflect.get(window, "saved"));
    const cellsOf = (/** @type {Element} */ row) =>
      all("td", row).map((cell) => [
        cell.dataset.field,
        (cell.querySelector(":scope > div > div") ?? cell).textContent,
      ]);
    return {
      choices: selects.map((select) => select.value),
      hidden: all(".ticks label:not(:has(:checked))").map((box) => box.textContent?.trim()),
      headings: all("th").map((heading) => heading.textContent ?? ""),
      table: /** @type {Cells[]} */ (
        all("tbody tr").map((row) => Object.fromEntries(cellsOf(row)))
      ),
      values: measure('[aria-label="dot"] > *, [aria-label="bar"] > *'),
      bounds: measure(axis === "y" ? '[aria-label="area"] > *' : '[aria-label="rule"] > *'),
      labels: all('[aria-label="text"] text').map((label) => label.textContent ?? ""),
      tips: all('[aria-label="cell"] title, [aria-label="dot"] title').map((it) => it.textContent),
      fileName: saved.name,
      csv: /** @type {Cells[]} */ (
        [...d3.csvParseRows(await saved.blob.text())]
          .map((line, _, [header]) => Object.fromEntries(d3.zip(header, line)))
          .slice(1)
      ),
    };
  }

  const selects = /** @type {HTMLSelectElement[]} */ (all("select"));
  const [numbers] = /** @type {HTMLDetailsElement[]} */ (all("details"));
  const combinations = selects.reduce(
    (made, select) => d3.cross(made, d3.range(select.length), (some, next) => [...some, next]),
    /** @type {number[][]} */ ([[]]),
  );
  const views = [];
  numbers.open = true;
  for (const combination of combinations) {
    for (const [place, select] of selects.entries()) select.selectedIndex = combination[place];
    all(".controls")[0].dispatchEvent(new Event("change"));
    views.push(await look());
  }
  for (const box of all(".ticks input").slice(1, 2)) {
    box.click();
    views.push(await look());
    box.click();
  }
  numbers.open = false;
  return views;
}

/** @typedef {Awaited<ReturnType<typeof makeEveryChoice>>[number]} View */

/** @param {string} key */
const boundsOf = (key) =>
  ["low", "high"].map((end) =>
    key === "overhead_ns" ? `${end}_ns` : key.replace(/_[a-z]+$/, `_${end}$&`),
  );

/**
 * @param {number[]} drawn
 * @param {Cells[]} rows
 * @param {string[]} fields
 */
function assertDraws(drawn, rows, fields) {
  const wanted = rows.flatMap((row) => fields.flatMap((key) => (row[key] ? Number(row[key]) : [])));
  const slack = 1e-5 * Math.max(0, ...wanted.map(Math.abs));
  /** @type {(list: number[], value: number) => boolean} */
  const holds = (list, value) =>
    list.some((other) => Math.abs(other - value) <= slack + 1e-3 * Math.abs(value));
  for (const value of wanted) assert(holds(drawn, value), `${fields}: ${value} is not drawn`);
  for (const value of drawn)
    assert(holds([0, ...wanted], value), `${value} is drawn, but is no ${fields}`);
}

/** @param {View} view */
function assertTableIsCsv({ headings, table, csv }) {
  assert(table.length > 0 && table.length === (csv.length > 32 ? 30 : csv.length));
  for (const heading of headings) assert.doesNotMatch(heading, IN_UNITS);
  for (const [place, cells] of table.entries())
    for (const [key, text] of Object.entries(cells)) {
      const [value, low, high] = [key, ...boundsOf(key)].map((field) => csv[place][field]);
      if (IN_UNITS.test(key))
        assertShows(text, key, value ? Number(value) : null, low ? (+high - +low) / 2 : undefined);
      else if (key !== "bytes") assert.equal(text.replace(/(?<=\d),/g, ""), plain(value));
    }
}

/** @param {string} cell Without what keeps a spreadsheet from running it. */
const plain = (cell) => cell.replace(/^'/, "").replace(/(?<=\d),/g, "");

/**
 * Each field of the CSV is that of the one row of the JSON with the same identity.
 * @param {Cells[]} csv
 * @param {Row[]} json
 * @param {string[]} ownFields Those that the JSON does not have.
 */
function assertCsvIsJson(csv, json, ownFields) {
  const identity = ["monitor", "op", "ranks", "bytes", "name", "function"].filter(
    (key) => key in csv[0],
  );
  for (const row of csv) {
    /** @type {(item: Row) => (key: string) => boolean} */
    const agrees = (item) => (key) =>
      typeof item[key] === "number"
        ? row[key] !== "" && Math.abs(Number(row[key]) - item[key]) <= 1e-10 * Math.abs(item[key])
        : key in item && plain(row[key]) === plain(`${item[key] ?? ""}`);
    const found = json.filter((item) => identity.every(agrees(item)));
    assert.equal(found.length, 1, JSON.stringify(row));
    for (const key of Object.keys(row).filter((it) => !["source", ...ownFields].includes(it)))
      assert(agrees(found[0])(key), `${key} is ${row[key]} in CSV, and ${found[0][key]} in JSON`);
  }
}

/**
 * For every choice, the picture, the table, the CSV and the JSON agree, and the file has a name of
 * its own.
 * @param {Locator} figure
 * @param {object} expected
 * @param {"x" | "y" | null} expected.axis Null if the values are written out.
 * @param {(choices: string[]) => string[]} expected.drawn The fields that the picture shows.
 * @param {(choices: string[]) => Row[] | null} expected.json Null if no command prints them.
 * @param {string[]} [expected.ownFields]
 */
export async function checkEveryChoice(figure, { axis, drawn, json, ownFields = [] }) {
  const views = await figure.evaluate(makeEveryChoice, axis);
  assert.equal(new Set(views.map((view) => view.fileName)).size, views.length);
  for (const view of views) {
    const { choices, csv, hidden, labels } = view;
    const [fields, rows] = [drawn(choices), json(choices)];
    for (const field of fields) assert(field in csv[0], `${choices}: the CSV has no ${field}`);
    assert(csv.every((row) => !hidden.includes(row.monitor)));
    assertTableIsCsv(view);
    if (rows) assertCsvIsJson(csv, rows, ownFields);
    if (axis) {
      assertDraws(view.values, csv, fields);
      assertDraws(view.bounds, csv, fields.flatMap(boundsOf));
    } else {
      assert.equal(labels.length, csv.length);
      for (const [place, row] of view.table.entries())
        if (IN_UNITS.test(fields[0]))
          assertShows(labels[place], fields[0], Number(csv[place][fields[0]]));
        else assert.equal(labels[place], row[fields[0]]);
    }
  }
  return views;
}
