// make bench-report [CASES="NAME|RECORDING ..."]: the size of a report, and the time and memory
// that it takes to write, open and zoom.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { settle, startBrowser, withPage } from "./browser.js";
import { MPITARE, mpitareJson, simulateRun } from "./fixtures.js";

const OPENINGS = 3;

/** @type {Record<string, [ranks: number, callsARank: number, ...kind: "sites"[]] | undefined>} */
const CASES = {
  long: [2, 5_000_000],
  middling: [64, 156_250],
  wide: [4096, 2442],
  detailed: [64, 880],
  sites: [2, 60_000, "sites"],
};

/** @param {string[]} words Gives the time, and the peak memory as last seen. */
async function measure(words) {
  const start_ms = performance.now();
  const child = spawn(MPITARE, words, { stdio: "ignore" });
  let peak_kb = 0;
  const watch = setInterval(() => {
    const status = readFileSync(`/proc/${child.pid}/status`, "utf8");
    peak_kb = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? peak_kb);
  }, 5);
  const [status] = await once(child, "exit");
  clearInterval(watch);
  if (status !== 0) throw new Error(`mpitare ${words.join(" ")} failed`);
  return { time_s: (performance.now() - start_ms) / 1000, peak_mb: peak_kb * 1024e-6 };
}

/** @param {import("./browser.js").Page} page From the start of loading, with every figure drawn. */
async function timePage(page) {
  const now = () => page.evaluate(() => performance.now());
  const open_ms = await now();
  await page.locator(".timeline .drawing").focus();
  const before_ms = await now();
  await page.keyboard.press("+");
  await settle(page);
  return { open_ms, zoom_ms: (await now()) - before_ms };
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {string} name
 * @param {string} scratch
 */
async function benchmark(browser, name, scratch) {
  const shape = CASES[name];
  const [run, file] = [shape ? join(scratch, name) : name, join(scratch, "report.html")];
  if (shape) simulateRun(run, ...shape);
  const { calls, ranks } = mpitareJson("correct", run);
  const correct = await measure(["correct", run]);
  const explain = await measure(["explain", run]);
  const report = await measure(["report", run, "-o", file, "--force"]);
  const openings = [];
  while (openings.length < OPENINGS) openings.push(await withPage(browser, file, timePage));
  if (shape) rmSync(run, { recursive: true });
  return {
    ranks: ranks.length,
    calls,
    "page, MB": Number((statSync(file).size / 1e6).toFixed(2)),
    "slowest opening, ms": Math.round(Math.max(...openings.map((one) => one.open_ms))),
    "zoom, ms": Math.round(Math.max(...openings.map((one) => one.zoom_ms))),
    "writing, s": Number(report.time_s.toFixed(2)),
    "× correct": Number((report.time_s / correct.time_s).toFixed(1)),
    "memory, MB": Math.round(report.peak_mb),
    "× explain": Number((report.peak_mb / explain.peak_mb).toFixed(1)),
  };
}

const browser = await startBrowser("chromium");
const scratch = mkdtempSync(join(tmpdir(), "mpitare-bench-"));
try {
  /** @type {Record<string, object>} */
  const rows = {};
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES))
    rows[name] = await benchmark(browser, name, scratch);
  console.table(rows);
} finally {
  await browser.close();
  rmSync(scratch, { recursive: true });
}
