// The pages of results, against what `compare` prints.
import assert from "node:assert/strict";
import { assertShows, openTab, readTable, settle, withPage } from "./browser.js";
import { checkDownload, checkEveryChoice, figureOf, saveCsv, saveSvg } from "./figures.js";
import { HAS_MPI, mpitare, mpitareJson, paste, writeResults } from "./fixtures.js";

/** @typedef {import("./browser.js").Page} Page */

const SCRIPT = "<script>";
const ESCAPE = "</script><script>alert(1)</script>";
const FORMULA = '=1+1,"red"\u0001';
const SINGLE_CHANGES = "newer → single";

/** @param {string[]} choices */
const costField = (choices) =>
  `${choices.includes("amortized") ? "amortized" : "overhead"}_` +
  `${choices.includes("percent of bare") ? "percent" : "ns"}`;

/** @param {Page} page */
async function checkChanges(page) {
  /** @type {Change[]} */
  const changes = mpitareJson("compare", "older", "newer").overheads;
  const [headline] = mpitare("compare", "older", "newer").split("\n");
  assert.equal(await page.locator(".answer").innerText(), headline);
  const rows = await readTable(page, "Changes");
  assert.equal(rows.length, 6);
  const shown = rows.find((row) => row.name === "probe, -n 4");
  const change = changes.find(
    (row) => row.monitor === SCRIPT && row.op === "probe" && row.ranks === 4,
  );
  assert(shown && change);
  for (const key of /** @type {const} */ (["change_ns", "older_overhead_ns"]))
    assertShows(shown[key], key, change[key]);
  await checkEveryChoice(figureOf(page, "side-by-side"), {
    axis: "x",
    drawn: (choices) => [`older_${costField(choices)}`, costField(choices)],
    json: () => changes,
    ownFields: ["verdict"],
  });
}

/** @param {Page} page */
async function checkDifferentMonitors(page) {
  const cautions = (await page.locator(".caution").allInnerTexts()).join("\n");
  assert.match(cautions, /dropped is left out: only the older results have it/);
  assert.match(cautions, /added is left out: only the newer results have it/);
  assert.match(cautions, /spec of twin: 'count', then 'trace'/);
  const rows = await readTable(page, "Each monitor");
  assert.deepEqual(rows.filter((row) => row.newer !== "the same").map(Object.values), [
    ["dropped", "dropped", "absent"],
    ["twin", "count", "trace"],
    ["added", "absent", "added"],
  ]);
}

/** @param {Page} page */
async function checkUnstarred(page) {
  const { overheads, tested } = mpitareJson("compare", "older", "newer");
  const unsure = overheads.filter(
    (/** @type {Change} */ row) => !row.changed && Number(row.change_low_ns) > 0,
  );
  assert.equal(unsure.length, 3);
  assert.equal((await readTable(page, "Not beyond doubt")).length, unsure.length);
  assert.equal(await page.getByText(`${tested} figures are tested here`).count(), 1);
  const figure = figureOf(page, "side-by-side");
  await figure.locator("select").first().selectOption(ESCAPE);
  const { rows } = await saveCsv(figure);
  assert.equal(rows.filter((row) => row.verdict.includes("stricter test")).length, unsure.length);
}

/**
 * @param {Page} page
 * @param {Overhead[]} overheads
 */
async function checkVerdict(page, overheads) {
  const [answer, , ranking] = mpitare("compare", "newer").split("\n\n");
  assert.equal((await page.locator(".answer").allTextContents()).join("\n"), answer);
  const rows = await readTable(page, "Ranking");
  assert.deepEqual(
    rows.map((row) => `${row.monitor} ${row.differs}`),
    ["none -", `${SCRIPT} yes`, "twin yes", `${ESCAPE} no`, "added yes", `${FORMULA} yes`],
  );
  const printed = ranking.split("\n").slice(1);
  for (const [place, row] of rows.entries()) {
    const cells = [row.score_percent, row.overhead_ns, row.amortized_ns, row.second, row.differs];
    assert.deepEqual(printed[place].split(/ {2,}/).slice(1), cells);
  }
  const figure = figureOf(page, "ranking");
  assert.deepEqual(await figure.locator("text", { hasText: "≈" }).allTextContents(), [
    `≈ ${ESCAPE}`,
  ]);
  const scored = (/** @type {string[]} */ choices) => choices.includes("the average operation");
  const [scores] = await checkEveryChoice(figure, {
    axis: "x",
    drawn: (choices) => (scored(choices) ? ["score_percent"] : ["overhead_ns", "amortized_ns"]),
    json: (choices) => (scored(choices) ? null : overheads),
  });
  for (const [place, row] of scores.table.entries())
    assert.equal(row.score_percent, rows[place].score_percent);
}

/**
 * @param {Page} page
 * @param {Overhead[]} overheads
 */
async function checkCosts(page, overheads) {
  const json = () => overheads;
  const drawn = (/** @type {string[]} */ choices) => [costField(choices)];
  const axes = /** @type {const} */ ([
    ["overhead-by-bytes", "y"],
    ["overhead-by-ranks", "y"],
    ["operations-by-monitors", null],
  ]);
  for (const [name, axis] of axes) {
    const views = await checkEveryChoice(figureOf(page, name), { axis, drawn, json });
    assert.deepEqual(views.at(-1)?.hidden, [SCRIPT]);
    assert.deepEqual(Object.keys(views[0].table[0]).slice(0, 5), [
      ...["monitor", "op", "ranks", "bytes"],
      "overhead_percent",
    ]);
    for (const { choices, table, tips } of views)
      for (const [place, row] of tips.length ? table.entries() : [])
        assert(tips[place]?.split("\n")[1].endsWith(` ${row[costField(choices)]}`));
  }
  const [tails] = await checkEveryChoice(figureOf(page, "tails"), {
    axis: "x",
    drawn: () => ["overhead_ns", "amortized_ns", "tail_ns", "longest_ns", "bare_longest_ns"],
    json,
  });
  assert(tails.csv.every((row) => row.tail_ns === ""));
  await checkEveryChoice(figureOf(page, "distribution"), {
    axis: "y",
    drawn: () => ["overhead_ns"],
    json: () => null,
  });
}

/** @param {Page} page A mark's tooltip is open while the figure is saved. */
async function checkSaving(page) {
  const figure = figureOf(page, "overhead-by-bytes");
  for (const [place, choice] of ["pingpong, -n 4", "amortized", "percent of bare"].entries())
    await figure.locator("select").nth(place).selectOption(choice);
  await figure.locator('[aria-label="dot"] > *').last().hover();
  const tip = await figure.locator('[aria-label="tip"] text').textContent();
  assert.match(tip ?? "", /amortized [\d.]+ ±[\d.]+%/);
  const stem = "newer_overhead-by-bytes_pingpong-n-4-amortized-percent-of-bare";
  const { name, words } = await saveSvg(figure);
  assert.equal(name, `${stem}.svg`);
  assert.equal(words[1], "newer · pingpong, -n 4 · amortized · percent of bare");
  assert(words.includes(SCRIPT) && !words.some((word) => word.includes(" on pingpong")));
  const csv = await saveCsv(figure);
  assert.equal(csv.name, `${stem}.csv`);
  assert(csv.rows.every((row) => row.source === "newer"));
  assert(csv.rows.some((row) => row.monitor === `'${FORMULA}`));
  await checkDownload(figure);
}

/** @param {Page} page The shape and colour of each monitor in a legend. */
const readLooks = (page) =>
  figureOf(page, "overhead-by-bytes")
    .locator(".drawing > svg:first-child > g")
    .evaluateAll((keys) =>
      Object.fromEntries(keys.map((key) => [key.textContent, key.firstElementChild?.outerHTML])),
    );

/** @param {Page} page */
async function checkLooks(page) {
  await openTab(page, "older");
  const older = await readLooks(page);
  await openTab(page, "newer");
  const newer = await readLooks(page);
  for (const monitor of ["none", SCRIPT, ESCAPE, "twin"])
    assert(older[monitor] && older[monitor] === newer[monitor]);
  assert.equal(new Set(Object.values({ ...older, ...newer })).size, 7);
}

/** @param {Page} page */
async function checkAddress(page) {
  const place = async () => {
    await page.waitForFunction(() => document.querySelector("h1"));
    await settle(page);
    return page.evaluate(() => [
      document.querySelector("[aria-current]")?.textContent,
      [...document.querySelectorAll("h2")].find((it) => Math.abs(it.getBoundingClientRect().y) < 2)
        ?.textContent,
    ]);
  };
  await openTab(page, "newer");
  await page.getByRole("link", { name: "Operations" }).click();
  assert.deepEqual(await place(), ["newer", "Operations"]);
  await page.reload();
  assert.deepEqual(await place(), ["newer", "Operations"]);
  await openTab(page, "older");
  await page.evaluate(() => history.back());
  await page.waitForFunction(() => document.title.startsWith("newer ·"));
  assert.deepEqual(await place(), ["newer", "Operations"]);
  await page.evaluate(() => location.assign("#99/nowhere"));
  await page.waitForFunction(() => document.title.startsWith("older → newer"));
}

/** @param {Page} page */
async function checkSingleLaunch(page) {
  await openTab(page, "single");
  for (const row of await readTable(page, "Ranking"))
    assert(row.overhead_ns.endsWith(", no interval") && row.differs !== "no");
  const map = figureOf(page, "operations-by-monitors");
  const tiles = await map.locator('[aria-label="text"] text').allTextContents();
  assert(tiles.length > 0 && tiles.every((tile) => tile.startsWith("?")));
  assert.equal(await map.getByText("has no interval").count(), 1);
  const trend = figureOf(page, "overhead-by-bytes");
  assert.equal(await trend.getByText("has no interval").count(), 1);
  assert.equal(await trend.locator('[aria-label="dot"] > [fill="white"]').count(), 0);
  await openTab(page, SINGLE_CHANGES);
  const { rows } = await saveCsv(figureOf(page, "side-by-side"));
  assert(rows.every((row) => row.verdict === "unknown: no interval"));
}

/** @param {Page} page */
async function checkBenchCommand(page) {
  await openTab(page, "single");
  const command = await page.locator("code", { hasText: "mpitare bench" }).innerText();
  assert.match(command, / -m twin=trace .*-n 2,4 -o single-by-ranks --force$/);
  if (HAS_MPI) assert.match(paste(`${command} --dry-run --mpiexec true`), /-n 4 .* -m trace/);
}

/**
 * @param {import("node:test").TestContext} test
 * @param {import("playwright-core").Browser} browser
 */
export async function checkResults(test, browser) {
  const [older, newer] = ["count", "trace"].map((twin) => ({ specs: { twin } }));
  const kept = { twin: 90, [FORMULA]: 700 };
  writeResults("older", { none: 0, dropped: 5, [SCRIPT]: 20, [ESCAPE]: 90, ...kept }, older);
  writeResults("newer", { none: 0, [SCRIPT]: 45, [ESCAPE]: 90.55, ...kept, added: 300 }, newer);
  writeResults("single", { none: 0, twin: 90 }, { ...newer, launches: 1, rankCounts: [2] });
  mpitare("report", "older", "newer", "single", "-o", "results.html");
  const { overheads } = mpitareJson("compare", "newer");
  await withPage(browser, "results.html", async (page) => {
    await test.test("the changes are those of compare", () => checkChanges(page));
    await test.test("monitors that two results do not share are named", () =>
      checkDifferentMonitors(page),
    );
    await test.test("a change without a star says why", () => checkUnstarred(page));
    await openTab(page, "newer");
    await test.test("the ranking is that of compare, and says which neighbours differ", () =>
      checkVerdict(page, overheads),
    );
    await test.test("for every choice, a figure, its table, its CSV and the JSON agree", () =>
      checkCosts(page, overheads),
    );
    await test.test("a saved file names its source and its choices", () => checkSaving(page));
    await test.test("every figure is drawn, and names stay text", async () => {
      assert.equal(await page.locator("figure:has(.drawing svg)").count(), 6);
      assert.equal(await page.locator("main script, main b").count(), 0);
    });
    await test.test("what was not measured is not zero", async () => {
      const [burden] = await readTable(page, "Other costs");
      assert.equal(burden.init_s, "not measured");
    });
    await test.test("a monitor looks the same in every tab", () => checkLooks(page));
    await test.test("reloading and going back lead to the same place", () => checkAddress(page));
    await test.test("one launch has no interval", () => checkSingleLaunch(page));
    await test.test("a missing figure gives a command that runs", () => checkBenchCommand(page));
    await test.test("a narrow window needs no scrolling sideways", async () => {
      await page.setViewportSize({ width: 380, height: 700 });
      await openTab(page, "newer");
      assert(await page.evaluate(() => document.documentElement.scrollWidth <= 380));
    });
  });
}
