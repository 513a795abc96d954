// The report in the browser that the argument names. page_test.c runs this in an empty folder.
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { after, test } from "node:test";
import { startBrowser } from "./browser.js";
import { DOWNLOADS } from "./figures.js";
import { checkPrograms } from "./program-checks.js";
import { checkRecordings } from "./recording-checks.js";
import { checkResults } from "./results-checks.js";

mkdirSync(DOWNLOADS);
const name = process.argv[2] === "firefox" ? "firefox" : "chromium";
const browser = await startBrowser(name, resolve(DOWNLOADS));
after(() => browser.close());

test("results", (context) => checkResults(context, browser));
test("recordings", (context) => checkRecordings(context, browser));
test("programs", (context) => checkPrograms(context, browser));
