// The page of a recording, against what `correct`, `explain` and `races` print.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { assertShows, openTab, readTable, withPage } from "./browser.js";
import { checkEveryChoice, figureOf, saveCsv, saveSvg } from "./figures.js";
import { mpitare, mpitareJson, paste, simulateRun, stored } from "./fixtures.js";
import * as timeline from "./timeline-checks.js";

/** @typedef {import("./browser.js").Page} Page */

const RUN = "<img src=x onerror=alert(1)>";
const WIDE = "bob's wide run";
const KILLED = stored("recordings/trace-killed");
const PROFILE = stored("recordings/profile");

/** @type {(text: string, expected_s: Measure) => void} */
const assertShowsSeconds = (text, expected_s) => assertShows(text, "time_s", expected_s);

/**
 * @param {Page} page
 * @param {Correction} correction
 */
async function checkCorrection(page, correction) {
  for (const key of /** @type {const} */ (["gross_s", "tare_s", "net_s"]))
    assertShowsSeconds(
      await page.locator(`.tiles [data-field="${key}"]`).innerText(),
      correction[key],
    );
  const [low, high] = (await page.locator(".tiles dd").last().innerText()).split(" to ");
  assertShowsSeconds(low, correction.net_low_s);
  assertShowsSeconds(high, correction.net_high_s);
  const cautions = await page.locator("section").first().locator(".caution").allInnerTexts();
  for (const [index, { text }] of correction.doubts.entries())
    assert.equal(cautions[index].replaceAll("µs", "us"), `Caution: ${text.replaceAll("`", "")}`);
  const [first] = await readTable(page, "Functions");
  assert.equal(first.name, correction.functions[0].name);
  assertShowsSeconds(first.net_s, correction.functions[0].net_s);
  await checkEveryChoice(figureOf(page, "functions"), {
    axis: "x",
    drawn: () => ["gross_s", "net_s"],
    json: () => correction.functions,
  });
}

/** @param {string} text */
const squeeze = (text) => text.replaceAll("µs", "us").replace(/\s+/g, " ");

/**
 * The lines of each cell of a table's first rows.
 * @param {Page} page
 * @param {string} label
 * @returns {Promise<Record<string, string[]>[]>}
 */
const readLines = (page, label) =>
  page
    .locator(`table[aria-label="${label}"] tbody tr`)
    .evaluateAll((rows) =>
      rows.map((row) =>
        Object.fromEntries(
          [...row.querySelectorAll("td")].map((it) => [
            it.dataset.field,
            [...(it.querySelector("div") ?? it).childNodes].map((line) => line.textContent),
          ]),
        ),
      ),
    );

/** @param {Page} page */
async function checkFindings(page) {
  const printed = squeeze(mpitare("explain", RUN, "--all"));
  /** @param {string} words */
  const assertPrinted = (words) =>
    assert(printed.includes(squeeze(words)), `not printed: ${words}`);
  assertPrinted(await page.getByText("Without its monitor the run takes").innerText());
  const waits = await readLines(page, "Waits");
  assert(waits.some(({ waiting }) => /ranks \d \(\d+%\)/.test(waiting[0]) && waiting[1]));
  for (const { net, waiting, late } of waits) {
    assertPrinted(`${late[1]}: ${net[0]} (${net[1]})`);
    assertPrinted(`waiting ${waiting[0]} late ${late[0]}`);
    assertPrinted(waiting[1] ?? "");
  }
  for (const { what, net, share } of await readLines(page, "Critical path"))
    assertPrinted(`${what} ${net.join(" ")} ${share}`);
  for (const { what, net, mean, busiest } of await readLines(page, "Imbalance"))
    assertPrinted(`${what} ${net.join(" ")} ${mean} ${busiest[0]}`);
  const overlaps = await readLines(page, "Overlap");
  assert(overlaps.length > 0 && mpitareJson("explain", RUN).overlaps[0].replayed);
  for (const { what, blocked, gain } of overlaps)
    assertPrinted(`${what} ${blocked[0]} ${gain.join(" ")}`);
}

/** @param {Page} page */
async function checkShownWait(page) {
  const waits = mpitareJson("explain", RUN).waits.filter(
    (/** @type {Row} */ wait) => !wait.monitor_made,
  );
  await page.locator('table[aria-label="Waits"] button').first().press("Enter");
  const { from, netFrom, span } = await timeline.views(page);
  const { gross_begin_s, gross_end_s, net_begin_s, net_end_s } = waits[0].worst;
  assert(from <= gross_begin_s * 1e9 && gross_end_s * 1e9 <= from + span);
  assert(netFrom <= net_begin_s * 1e9 && net_end_s * 1e9 <= netFrom + span);
  assert.equal(await page.locator("svg .focus > *").count(), 2);
  const { rows: calls } = await saveCsv(figureOf(page, "timeline"));
  const length_ns = (net_end_s - net_begin_s) * 1e9;
  assert(calls.some((call) => Math.abs(Number(call.net_wait_ns) - length_ns) < 2));
}

/**
 * @param {Page} page
 * @param {Correction} correction
 */
async function checkMessages(page, correction) {
  const views = await checkEveryChoice(figureOf(page, "communication-matrix"), {
    axis: null,
    drawn: (choices) => choices,
    json: () => null,
  });
  for (const { csv } of views)
    assert.equal(
      csv.reduce((sum, pair) => sum + Number(pair.messages), 0),
      correction.messages,
    );
  const { races, wildcards } = mpitareJson("races", RUN);
  assert(races > 0);
  assert.equal(await page.getByText(`${races} of ${wildcards} receives and probes`).count(), 1);
}

/** @param {Page} page */
async function checkSummary(page) {
  await openTab(page, WIDE);
  const notice = page.locator(".notice", { hasText: "This is a summary" });
  const command = await notice.locator("code").innerText();
  paste(command);
  paste(command);
  assert.match(readFileSync(`${WIDE}-detail.html`, "utf8"), /"detail":\{"calls"/);
}

/** @param {Page} page */
async function checkProfile(page) {
  const correction = mpitareJson("correct", PROFILE);
  await openTab(page, PROFILE);
  await checkCorrection(page, correction);
  assert.equal(await figureOf(page, "timeline").count(), 0);
  assert.equal(
    await page.locator(".notice code").innerText(),
    `mpiexec -n 2 mpitare record -m trace -o profile-trace --force -- ${correction.command}`,
  );
}

/**
 * @param {import("node:test").TestContext} test
 * @param {import("playwright-core").Browser} browser
 */
export async function checkRecordings(test, browser) {
  simulateRun(RUN, 4, 300);
  simulateRun(WIDE, 100, 30);
  mpitare("report", RUN, WIDE, KILLED, PROFILE, "-o", "runs.html");
  const correction = mpitareJson("correct", RUN);
  await withPage(browser, "runs.html", async (page) => {
    await test.test("the verdict is that of correct", () => checkCorrection(page, correction));
    await test.test("the timeline zooms by keyboard", () => timeline.checkKeyboard(page));
    await test.test("the timeline zooms by mouse", () => timeline.checkMouse(page));
    await test.test("the wheel alone scrolls the page", () => timeline.checkScrolling(page));
    await test.test("no hollow race hides a flipped one", () =>
      timeline.checkFlippedRaces(page, mpitareJson("races", RUN).list),
    );
    await test.test("a race that is shown stays in both timelines", () =>
      timeline.checkZoomOnRace(page),
    );
    await test.test("an arrow tells its peers, bytes and times", () => timeline.checkArrow(page));
    await test.test("the findings have the words and digits of explain", () => checkFindings(page));
    await test.test("a wait leads to the timeline", () => checkShownWait(page));
    await test.test("messages and races are all counted", () => checkMessages(page, correction));
    await test.test("both timelines save as one SVG", async () => {
      const { words } = await saveSvg(figureOf(page, "timeline"));
      assert.equal(words.filter((word) => word === "rank 3").length, 2);
    });
    await test.test("a summary says so, and its command gives the detail, twice", () =>
      checkSummary(page),
    );
    await test.test("doubts come first", async () => {
      const killed = mpitareJson("correct", KILLED);
      assert(killed.doubts.length > 0);
      await openTab(page, KILLED);
      await checkCorrection(page, killed);
    });
    await test.test("a profile has bounds, and the command for a timeline", () =>
      checkProfile(page),
    );
  });
}
