// A headless browser, and what the tests and the benchmark do with a page in it.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";

/** @typedef {import("playwright-core").Page} Page */

const SKIPPED = 77;

const PROGRAMS = {
  chromium: ["chromium", "chromium-browser"],
  firefox: ["firefox-esr", "firefox"],
};

/** The driver turns off Chromium's background networking, but only part of Firefox's. */
const FIREFOX_PREFERENCES = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "dom.push.connection.enabled": false,
  "general.smoothScroll": false,
  "browser.download.alwaysOpenPanel": false,
};

/**
 * Ends the process with the status of a skipped test if the browser or its driver is absent.
 * @param {keyof typeof PROGRAMS} name
 * @param {string} [downloadsPath]
 */
export async function startBrowser(name, downloadsPath) {
  const executablePath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => PROGRAMS[name].map((program) => join(folder, program)))
    .find(existsSync);
  const driver = await import("playwright-core").catch(() => undefined);
  if (!executablePath || !driver) {
    console.error(`${driver ? name : "playwright-core"} is absent; ./bootstrap check installs it`);
    process.exit(SKIPPED);
  }
  const paths = { executablePath, downloadsPath };
  if (name === "chromium")
    return driver.chromium.launch({ ...paths, args: ["--disable-gpu", "--disable-quic"] });
  // This channel drives an unpatched Firefox, through WebDriver BiDi. Version 1.66 of the
  // driver needs a command that Firefox ESR 153 lacks.
  const channel = "moz-firefox";
  return driver.firefox.launch({ ...paths, channel, firefoxUserPrefs: FIREFOX_PREFERENCES });
}

/** @param {Page} page Waits until what was asked for has been drawn. */
export const settle = (page) =>
  page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );

/** @typedef {{name: string, blob: Blob, release: () => void}} Saved */

/** Runs in the page. Browsers ration downloads, so each file waits in `window.saved`. */
function holdDownloads() {
  const [{ click }, { createObjectURL }] = [HTMLAnchorElement.prototype, URL];
  const saved = {};
  Object.assign(window, { saved });
  URL.createObjectURL = (blob) => createObjectURL(Object.assign(saved, { blob }).blob);
  HTMLAnchorElement.prototype.click = function () {
    Object.assign(saved, { name: this.download, release: () => click.call(this) });
  };
}

/**
 * Fails if the page logs an error, opens a dialog, or asks for anything beyond its own file.
 * @template Result
 * @param {import("playwright-core").Browser} browser
 * @param {string} file
 * @param {(page: Page) => Promise<Result>} use
 */
export async function withPage(browser, file, use) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  const address = pathToFileURL(file).href;
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.message}`));
  page.on("dialog", (dialog) => {
    faults.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  page.on("request", (request) => {
    const [url] = request.url().split("#");
    if (url !== address && !/^(data|blob):/.test(url)) faults.push(`request: ${url}`);
  });
  try {
    await page.addInitScript(holdDownloads);
    await page.goto(address);
    await page.waitForFunction(() => document.querySelector("h1"));
    await settle(page);
    return await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/**
 * @param {Page} page
 * @param {string} name
 */
export async function openTab(page, name) {
  await page.locator(".tabs").getByText(name, { exact: true }).press("Enter");
  await page.waitForFunction((title) => document.title === title, `${name} · mpitare`);
  await settle(page);
}

/**
 * The table's rows, as the text of each field.
 * @param {Page} page
 * @param {string} label
 * @returns {Promise<Record<string, string>[]>}
 */
export const readTable = (page, label) =>
  page
    .locator(`table[aria-label="${label}"] tbody tr`)
    .evaluateAll((rows) =>
      rows.map((row) =>
        Object.fromEntries(
          [...row.querySelectorAll("td")].map((cell) => [cell.dataset.field, cell.textContent]),
        ),
      ),
    );

/** @type {Record<string, number>} */
const UNITS = { ns: 1, µs: 1e3, us: 1e3, ms: 1e6, s: 1e9, "%": 1, percent: 1 };

/**
 * The first figure in the text must be the expected one, to its last digit.
 * @param {string} text
 * @param {string} key It ends in the unit of the numbers.
 * @param {Measure} value
 * @param {number} [half] Of the interval, where the text gives one after "±".
 */
export function assertShows(text, key, value, half) {
  if (value === null) return assert.equal(text, "not measured");
  const complaint = `${key} is ${value} ±${half}, and reads "${text}"`;
  const [, shown, decimals = "", margin, unit] =
    /(-?[\d,]+(?:\.(\d+))?)(?: ±([\d.]+))? ?(ns|µs|ms|s|%)/.exec(text) ?? assert.fail(complaint);
  assert.equal(unit === "%", key.endsWith("percent"), complaint);
  const scale = UNITS[unit] / UNITS[key.replace(/.*_/, "")];
  const step = (1.00001 * scale) / 10 ** decimals.length;
  assert(Math.abs(Number(shown.replaceAll(",", "")) * scale - value) <= step / 2, complaint);
  if (margin && half !== undefined)
    assert(Math.abs(Number(margin) * scale - half - step / 2) <= step / 1.999, complaint);
}
