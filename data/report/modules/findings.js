// What `explain` found: waits with their causes, the critical path, imbalance and overlap.
import { commandOn } from "report/commands.js";
import { aside, button, code, element, paragraph, section } from "report/dom.js";
import { spellCount, spellSeconds } from "report/spell.js";
import { leftOut, table } from "report/table.js";

/** @type {Record<string, string | undefined>} */
const KINDS = {
  late_sender: "late sender",
  late_receiver: "late receiver",
  collective: "late at a collective",
  one_sided: "late at a window",
};
const FIRST_ROWS = 5;
const SPELLED_RANKS = 3;

/**
 * @param {string | Node} main
 * @param {string} rest
 */
const twoLines = (main, rest) =>
  element("div", {}, element("div", {}, main), element("div", { class: "faint" }, rest));

/**
 * @param {string | null} name
 * @param {string | null} site
 */
const spellPlace = (name, site) => (site ? `${name} at ${site}` : (name ?? "an unknown call"));

/**
 * @param {{rank: number}[]} parts
 * @param {number} count
 */
function spellRanks(parts, count) {
  const ranks = parts.slice(0, SPELLED_RANKS).map((part) => part.rank);
  const more = count > ranks.length ? ` and ${spellCount(count - ranks.length)} more` : "";
  return `${count === 1 ? "rank" : "ranks"} ${ranks.join(", ")}${more}`;
}

/**
 * A time, with its interval beneath it.
 * @param {string} stem
 * @param {string} title
 * @returns {import("report/table.js").Column<object>}
 */
function estimateColumn(stem, title) {
  /** @param {object} row */
  function show(row) {
    const [value, low, high] = ["s", "low_s", "high_s"].map((end) =>
      spellSeconds(Reflect.get(row, `${stem}_${end}`)),
    );
    return twoLines(value, `${low} to ${high}`);
  }
  return { key: `${stem}_s`, title, show };
}

/** @param {Wait} wait */
const waitLabel = (wait) =>
  `the longest wait of ${spellPlace(wait.function, wait.site)} for ` +
  `${spellPlace(wait.cause_function, wait.cause_site)}, on rank ${wait.worst.rank}`;

/**
 * @param {string} label
 * @param {Wait[]} waits
 * @param {import("report/timeline.js").Show} show
 */
function waitsTable(label, waits, show) {
  /** @param {Wait} wait */
  function link(wait) {
    const { rank, gross_begin_s, gross_end_s, net_begin_s, net_end_s } = wait.worst;
    const [gross, net] = /** @type {Extent[]} */ ([
      [gross_begin_s * 1e9, gross_end_s * 1e9],
      [net_begin_s * 1e9, net_end_s * 1e9],
    ]);
    const made = button("Show", () => show({ label: waitLabel(wait), rank, gross, net }));
    made.ariaLabel = `Show ${waitLabel(wait)}`;
    return made;
  }
  /** @type {import("report/table.js").Column<Wait>[]} */
  const columns = [
    { key: "worst", title: "the longest", text: true, show: link },
    estimateColumn("net", "net"),
    { key: "gross_s", title: "gross" },
    {
      key: "count",
      title: "times",
      show: (it) => spellCount(it.monitor_made ? it.gross_count : it.count),
    },
    {
      key: "site",
      title: "who waits",
      text: true,
      show: (it) => twoLines(spellPlace(it.function, it.site), spellRanks(it.ranks, it.rank_count)),
    },
    {
      key: "cause_site",
      title: "for whom",
      text: true,
      show: (it) =>
        twoLines(
          spellPlace(it.cause_function, it.cause_site),
          `${KINDS[it.kind] ?? it.kind}: ${spellRanks(it.cause_ranks, it.cause_rank_count)}`,
        ),
    },
  ];
  return table(label, columns, waits, FIRST_ROWS);
}

/** @param {PlacePair} pair */
const spellWork = (pair) =>
  twoLines(
    `computing before ${spellPlace(pair.function, pair.site)}`,
    `after ${spellPlace(pair.from_function, pair.from_site)}`,
  );

/** @param {Explanation["critical_path"]} path */
function pathParts({ work_s, mpi_s, steps, left_out }) {
  /** @type {import("report/table.js").Column<(typeof steps)[number]>[]} */
  const columns = [
    estimateColumn("net", "net"),
    {
      key: "site",
      title: "where",
      text: true,
      show: (it) => (it.kind === "work" ? spellWork(it) : `in ${spellPlace(it.function, it.site)}`),
    },
    { key: "ranks", title: "on", text: true, show: (it) => spellRanks(it.ranks, it.rank_count) },
  ];
  return [
    element("h3", {}, "The critical path"),
    paragraph(
      `Only what lies on it makes the run longer: ${spellSeconds(work_s)} of computing, and ${spellSeconds(mpi_s)} in MPI.`,
    ),
    table("Critical path", columns, steps, FIRST_ROWS),
    leftOut(left_out.steps),
  ];
}

/** @param {Explanation["imbalance"]} imbalance */
function imbalanceParts({
  rank,
  net_s,
  net_low_s,
  net_high_s,
  gross_s,
  gross_rank,
  monitor_made,
  lines,
  left_out,
}) {
  /** @type {import("report/table.js").Column<(typeof lines)[number]>[]} */
  const columns = [
    estimateColumn("net", "net excess"),
    { key: "gross_s", title: "gross excess" },
    { key: "rank", title: "busiest rank" },
    { key: "site", title: "where", text: true, show: spellWork },
    { key: "monitor_made", title: "the monitor's doing" },
  ];
  return [
    element("h3", {}, "Load imbalance"),
    paragraph(
      `Rank ${rank} computes ${spellSeconds(net_s)} longer than the mean rank `,
      `(${spellSeconds(net_low_s)} to ${spellSeconds(net_high_s)}).`,
      monitor_made &&
        ` Gross times blame rank ${gross_rank} for ${spellSeconds(gross_s)}: that is the monitor's doing.`,
    ),
    lines.length > 0 && table("Imbalance", columns, lines, 3),
    leftOut(left_out.lines),
  ];
}

/** @param {Explanation} explanation */
function overlapParts({ overlaps, left_out }) {
  /** @type {import("report/table.js").Column<(typeof overlaps)[number]>[]} */
  const columns = [
    estimateColumn("hidden", "could be hidden"),
    estimateColumn("blocked", "blocked"),
    { key: "site", title: "where", text: true, show: (it) => spellPlace(it.function, it.site) },
  ];
  if (!overlaps.length) return [];
  return [
    element("h3", {}, "Blocking calls that computing could overlap"),
    table("Overlap", columns, overlaps, 3),
    leftOut(left_out.overlaps),
  ];
}

/**
 * @param {RecordingPart} part
 * @param {Explanation} explanation
 * @param {import("report/timeline.js").Show} show
 */
export function findingsSection(part, explanation, show) {
  const real = explanation.waits.filter((wait) => !wait.monitor_made);
  const made = d3.sort(
    explanation.waits.filter((wait) => wait.monitor_made),
    (wait) => -(wait.gross_s ?? 0),
  );
  const madeParts = [
    element("h3", {}, "Waits that are the monitor's doing"),
    paragraph(
      "Gross times show these, and net times all but lose them: they are not the program's fault.",
    ),
    waitsTable("Waits that are the monitor's doing", made, show),
  ];
  return section(
    "Findings",
    aside(
      "Largest first, with intervals. Waits are summed over the ranks. For what the run would gain without them: ",
      code(commandOn("explain", part)),
    ),
    element("h3", {}, "Waits, and who caused them"),
    waitsTable("Waits", real, show),
    ...(made.length ? madeParts : []),
    leftOut(explanation.left_out.waits),
    ...pathParts(explanation.critical_path),
    ...imbalanceParts(explanation.imbalance),
    ...overlapParts(explanation),
  );
}
