// The timelines of a trace, as a reader moves through them.
import assert from "node:assert/strict";
import { assertShows, settle } from "./browser.js";
import { figureOf } from "./figures.js";

/** @typedef {import("./browser.js").Page} Page */

/** @param {Page} page */
export async function views(page) {
  await settle(page);
  const [gross, net] = await page.locator("svg[data-scale]").evaluateAll((panels) =>
    panels.map(({ dataset }) => ({
      from: Number(dataset.fromNs),
      span: Number(dataset.toNs) - Number(dataset.fromNs),
    })),
  );
  assert(Math.abs(gross.span - net.span) < 1e-3, "the timelines have different scales");
  return { ...gross, netFrom: net.from };
}

/** @param {Page} page */
export async function checkKeyboard(page) {
  const whole = await views(page);
  await figureOf(page, "timeline").locator("input").last().focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("+");
  const half = await views(page);
  assert(Math.abs(half.span - whole.span / 2) < 1 && half.from > whole.from);
  assert(half.netFrom > whole.netFrom && half.netFrom < half.from);
  await page.keyboard.press("ArrowRight");
  assert((await views(page)).from > half.from);
  await page.keyboard.press("0");
  assert.deepEqual(await views(page), whole);
}

/** @param {Page} page */
export async function checkMouse(page) {
  const whole = await views(page);
  await page.locator(".timeline .drawing").hover({ position: { x: 900, y: 90 } });
  await settle(page);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -450);
  await page.keyboard.up("Control");
  await page.getByText(/timelines: \d/).waitFor();
  const zoomed = await views(page);
  assert(zoomed.span < whole.span / 4 && zoomed.from > whole.from + whole.span / 2);
  await page.mouse.down();
  await page.mouse.move(300, 300);
  await page.mouse.up();
  assert((await views(page)).from > zoomed.from);
  await page.getByText("Everything").click();
  assert.deepEqual(await views(page), whole);
}

/** @param {Page} page */
export async function checkScrolling(page) {
  const whole = await views(page);
  await page.locator(".timeline").evaluate((figure) => figure.scrollIntoView());
  await page.locator(".timeline .drawing").hover();
  await settle(page);
  const top = await page.evaluate(() => scrollY);
  await page.mouse.wheel(0, -100);
  await page.waitForFunction((before) => scrollY <= before - 99, top);
  assert.deepEqual(await views(page), whole);
}

/**
 * @param {Page} page
 * @param {Race[]} races
 */
export async function checkFlippedRaces(page, races) {
  const flipped = races.filter((race) => race.flipped).length;
  assert(flipped > 0 && !races.at(-1)?.flipped);
  for (const scale of ["gross", "net"]) {
    const filled = await page
      .locator(`svg[data-scale="${scale}"] [aria-label="dot"] > *`)
      .evaluateAll((marks) => marks.map((mark) => mark.getAttribute("fill") !== "white"));
    assert.equal(filled.indexOf(true), filled.length - flipped, "flipped races are drawn last");
  }
}

/** @param {Page} page */
export async function checkZoomOnRace(page) {
  await page.locator('table[aria-label="Races"] button').last().press("Enter");
  const { span } = await views(page);
  for (let step = 0; step < 8; step++) {
    await page.keyboard.press("+");
    await settle(page);
    assert.equal(await page.locator("svg .focus > *").count(), 2);
  }
  assert((await views(page)).span < span / 200);
}

/** @param {Page} page Around a framed wait, arrows are few and far between. */
export async function checkArrow(page) {
  await page.locator('table[aria-label="Waits"] button').first().press("Enter");
  await settle(page);
  const arrow = await page.locator('svg[data-scale="gross"]').evaluate((svg) => {
    const [x, y] = ["x", "y"].map((axis) => Reflect.get(svg, "scale")(axis).invert);
    const { left, top } = svg.getBoundingClientRect();
    const lines = [...svg.querySelectorAll('[aria-label="arrow"] path')].map((path) =>
      (path.getAttribute("d")?.match(/[\d.]+/g) ?? []).map(Number),
    );
    const [x1, y1, x2, y2] = d3.greatest(lines, ([start]) => start) ?? [];
    const middle = { x: left + (x1 + x2) / 2, y: top + (y1 + y2) / 2 };
    return { middle, ranks: [y1, y2].map(y).map(Math.floor), sent_ns: x(x1), received_ns: x(x2) };
  });
  await page.mouse.move(arrow.middle.x, arrow.middle.y);
  const reading = await page.locator(".reading").innerText();
  const [from, to] = arrow.ranks;
  const words = new RegExp(
    `^A message of [\\d.]+ \\w*B from rank ${from} to rank ${to}\\. ` +
      "Gross: sent at (.+?), received at (.+?), .+ later\\. Net: sent at .+ later\\.$",
  ).exec(reading);
  assert(words, reading);
  assertShows(words[1], "sent_ns", arrow.sent_ns);
  assertShows(words[2], "received_ns", arrow.received_ns);
}
