// What `explain` found: waits with their causes, the critical path, imbalance and overlap.
import { commandOn } from "report/commands.js";
import {
  aside,
  button,
  code,
  notice,
  paragraph,
  section,
  stacked,
  subheading,
} from "report/dom.js";
import { typeset } from "report/spell.js";
import { leftOut, table } from "report/table.js";

/** @typedef {import("report/timeline.js").Show} Show */

const FIRST_ROWS = 5;

/**
 * A time as `explain` spells it, with its interval beneath it if it has one.
 * @param {string} key
 * @param {string} title
 * @returns {import("report/table.js").Column<object>}
 */
function timeColumn(key, title) {
  /** @param {object} row */
  function show(row) {
    const [value, interval] = [Reflect.get(row, key)].flat().map(typeset);
    return stacked(value, interval);
  }
  return { key, title, show, text: false };
}

/**
 * @template {object} Item
 * @param {string} label
 * @param {import("report/table.js").Column<Item>[]} columns
 * @param {Listing<Item>} listing
 */
const listingParts = (label, columns, { rows, left_out }) => [
  table(label, columns, rows, FIRST_ROWS),
  leftOut(left_out),
];

/**
 * @param {Show} show
 * @returns {import("report/table.js").Column<Wait>[]}
 */
function waitColumns(show) {
  /** @param {Wait} wait */
  function link({ waiting, worst }) {
    const label = `the longest of the waits of ${waiting}`;
    const made = button("Show", () => show({ label, ...worst }));
    made.ariaLabel = `Show ${label}`;
    return made;
  }
  return [
    { key: "worst", title: "the longest", text: true, show: link },
    timeColumn("net", "net"),
    timeColumn("gross", "gross"),
    {
      key: "waiting",
      title: "who waits",
      show: (wait) => stacked(wait.waiting, typeset(wait.suggestion)),
    },
    {
      key: "late",
      title: "who is late",
      show: (wait) => stacked(wait.late, [wait.kind, wait.why].filter(Boolean).join(": ")),
    },
  ];
}

/**
 * @param {Findings} findings
 * @param {Show} show
 */
function waitParts({ waits, monitors_waits }, show) {
  const title = "Waits that are the monitor's doing";
  const made = [
    subheading(title),
    paragraph(
      "Gross times show these, and net times all but lose them: they are not the program's fault.",
    ),
    ...listingParts(title, waitColumns(show), monitors_waits),
  ];
  return [
    subheading("Waits, and who caused them"),
    ...listingParts("Waits", waitColumns(show), waits),
    ...(monitors_waits.rows.length ? made : []),
  ];
}

/** @param {Findings} findings */
function pathParts({ path }) {
  const columns = [
    timeColumn("net", "net"),
    { key: "share", title: "of the run", text: false },
    { key: "what", title: "where" },
    { key: "ranks", title: "on" },
  ];
  return [
    subheading("The critical path"),
    paragraph("Only what lies on it makes the run longer."),
    ...listingParts("Critical path", columns, path),
  ];
}

/** @param {Findings} findings */
function imbalanceParts({ imbalances, balancing }) {
  /** @type {import("report/table.js").Column<Imbalance>[]} */
  const columns = [
    timeColumn("net", "net excess"),
    timeColumn("gross", "gross excess"),
    timeColumn("mean", "mean"),
    { key: "what", title: "where" },
    {
      key: "busiest",
      title: "busiest",
      show: ({ busiest, monitor_made, gross_rank }) =>
        stacked(busiest, monitor_made && `The monitor's doing: gross blames rank ${gross_rank}.`),
    },
  ];
  return [
    subheading("Load imbalance"),
    paragraph(
      "In each step, how much longer the busiest rank computes than the mean. ",
      typeset(balancing),
    ),
    ...listingParts("Imbalance", columns, imbalances),
  ];
}

/** @param {Findings} findings */
function overlapParts({ overlaps }) {
  const columns = [
    timeColumn("gain", "run gains at most"),
    timeColumn("blocked", "blocked"),
    { key: "what", title: "where" },
  ];
  if (!overlaps.rows.length) return [];
  return [
    subheading("Blocking calls that computing could overlap"),
    ...listingParts("Overlap", columns, overlaps),
  ];
}

/**
 * @param {RecordingPart} part
 * @param {Findings} findings
 * @param {Show} show
 */
export const findingsSection = (part, findings, show) =>
  section(
    "Findings",
    paragraph(typeset(findings.verdict)),
    notice(findings.advice),
    aside(
      "Largest first, with intervals. Waits are summed over the ranks. The same as text: ",
      code(commandOn("explain", part)),
    ),
    ...waitParts(findings, show),
    ...pathParts(findings),
    ...imbalanceParts(findings),
    ...overlapParts(findings),
  );
