// A program's weighing, regions and hotspots, against the JSON of `weigh`, `correct` and `explain`.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { assertShows, openTab, readTable, withPage } from "./browser.js";
import { checkEveryChoice, figureOf } from "./figures.js";
import { HAS_MPI, mpitare, mpitareJson, paste, recordTwin, stored } from "./fixtures.js";

/** @typedef {import("./browser.js").Page} Page */

const WEIGHING = "weighing.json";

/** The stored one, with a doubt and a monitor that failed. */
function writeWeighing() {
  const weighing = JSON.parse(readFileSync(stored(WEIGHING), "utf8"));
  weighing.results[1].doubts.push({ kind: "load", text: "It was <b>noisy</b>." });
  weighing.results.push({ monitor: "broken", failure: "it crashed" });
  writeFileSync(WEIGHING, JSON.stringify(weighing));
  return weighing.results;
}

/**
 * @param {Page} page
 * @param {(Row & {monitor: string, functions: Row[]})[]} results
 */
async function checkWeighing(page, results) {
  assert.deepEqual(await page.locator(".answer").allTextContents(), [
    "Cheapest: trace slows the run by 5.6% (3.0 to 8.3%).",
    "Dearest:  ScoreP slows the run by at most 47.7%, and perhaps not at all.",
    "Their intervals overlap, so that order is not certain.",
  ]);
  assert.equal(await page.getByText("./heat on 2 ranks: the run takes").count(), 1);
  assert.deepEqual(await page.locator(".caution").allInnerTexts(), [
    "Caution: trace: It was <b>noisy</b>.",
    "Failed: broken: it crashed",
  ]);
  const rows = await readTable(page, "Weighing");
  assert.equal(rows[1].overhead_percent, "5.6% (3.0 to 8.3)");
  assert.deepEqual(
    rows.map((row) => row.launch_count),
    ["3 switched", "3 switched", "3 switched", "failed"],
  );
  for (const [place, row] of rows.entries())
    for (const key of ["overhead_percent", "overhead_s", "startup_s", "shutdown_s"])
      assertShows(row[key], key, /** @type {Measure} */ (results[place][key] ?? null));
  /** @type {Record<string, string[]>} */
  const drawn = {
    "the run, in percent": ["overhead_percent"],
    "the run, in time": ["overhead_s"],
    "start-up and shutdown": ["startup_s", "shutdown_s"],
  };
  await checkEveryChoice(figureOf(page, "weighing"), {
    axis: "x",
    drawn: ([view]) => drawn[view],
    json: () => results,
  });
  await checkEveryChoice(figureOf(page, "weighing-by-function"), {
    axis: "x",
    drawn: () => ["overhead_percent"],
    json: ([monitor]) => results.find((row) => row.monitor === monitor)?.functions ?? [],
  });
}

/** @param {Page} page */
async function checkRegions(page) {
  const { regions } = mpitareJson("correct", "regions");
  assert(regions.length > 1);
  const [{ csv }] = await checkEveryChoice(figureOf(page, "regions"), {
    axis: "x",
    drawn: () => ["gross_s", "net_s"],
    json: () => regions,
  });
  assert.equal(csv.length, Math.min(regions.length, 10));
  assert(csv.every((row) => row.visits && row.tare_s && row.net_high_s));
}

/**
 * @param {Page} page
 * @param {string} run
 * @param {string[]} drawn
 */
async function checkHotspots(page, run, drawn) {
  const { hotspots, elsewhere_s, elsewhere_low_s, elsewhere_high_s } = mpitareJson("explain", run);
  const [first] = hotspots;
  const rest = (await readTable(page, "Hotspots")).find((row) => row.name.startsWith("("));
  const elsewhere = {
    net_s: elsewhere_s,
    net_low_s: elsewhere_low_s,
    net_high_s: elsewhere_high_s,
  };
  const unknown = { path_s: null, path_low_s: null, path_high_s: null };
  const share_percent = (elsewhere_s * first.share_percent) / first.net_s;
  const [{ csv }] = await checkEveryChoice(figureOf(page, "hotspots"), {
    axis: "x",
    drawn: () => drawn,
    json: () => [...hotspots, { name: rest?.name, ...elsewhere, ...unknown, share_percent }],
    ownFields: ["where"],
  });
  assert(csv.some((row) => row.name === first.name));
  assert.equal(await page.locator('table[aria-label="Hotspots"] td', { hasText: "±" }).count(), 0);
}

/**
 * @param {import("node:test").TestContext} test
 * @param {import("playwright-core").Browser} browser
 */
export async function checkPrograms(test, browser) {
  const results = writeWeighing();
  if (HAS_MPI) {
    recordTwin("regions", "trace+regions", "regions");
    recordTwin("samples", "hotspots:hz=499", "regions");
  }
  const sampled =
    HAS_MPI && !paste("{ mpitare show samples || true; }").includes("take no samples");
  const runs = [...(HAS_MPI ? ["regions"] : []), ...(sampled ? ["samples"] : [])];
  mpitare("report", WEIGHING, ...runs, "-o", "program.html");
  await withPage(browser, "program.html", async (page) => {
    await test.test("a weighing is that of weigh", () => checkWeighing(page, results));
    await test.test("regions are those of correct", { skip: !HAS_MPI }, async () => {
      await openTab(page, "regions");
      await checkRegions(page);
      await checkHotspots(page, "regions", ["net_s", "path_s"]);
    });
    await test.test("samples with no trace have their hotspots", { skip: !sampled }, async () => {
      await openTab(page, "samples");
      await checkHotspots(page, "samples", ["net_s"]);
      for (const { text } of mpitareJson("explain", "samples").doubts)
        assert.equal(await page.getByText(text.slice(0, 20)).count(), 1, text);
    });
  });
}
