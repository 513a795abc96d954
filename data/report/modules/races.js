// Receives that could have matched another message.
import { commandOn } from "report/commands.js";
import { aside, button, caution, code, paragraph, section } from "report/dom.js";
import { spellCount, spellSeconds } from "report/spell.js";
import { leftOut, table } from "report/table.js";

const FIRST_ROWS = 6;

const LINE_COLUMN = {
  key: "site",
  title: "line",
  show: (/** @type {Row} */ row) => `${row.site || "unknown"}`,
};
const SITE_COLUMNS = [
  LINE_COLUMN,
  { key: "function", title: "function" },
  { key: "races", title: "races" },
  { key: "flipped", title: "winner changed" },
];

/**
 * @param {Race[]} list
 * @param {import("report/timeline.js").Show} show
 */
function raceTable(list, show) {
  /** @param {Race} race */
  function link({ race, rank, time_s, winner }) {
    const label = `race ${race}, on rank ${rank}, won by rank ${winner}`;
    const made = button("Show", () => show({ label, rank, gross: [time_s * 1e9, time_s * 1e9] }));
    made.ariaLabel = `Show ${label}`;
    return made;
  }
  /** @type {import("report/table.js").Column<Race>[]} */
  const columns = [
    { key: "link", title: "timeline", text: true, show: link },
    { key: "race", title: "race" },
    { key: "time_s", title: "at" },
    { key: "rank", title: "rank" },
    LINE_COLUMN,
    { key: "winner", title: "won by" },
    { key: "rivals", title: "rivals" },
    { key: "net_winner", title: "with no monitor" },
    {
      key: "net_lead_s",
      title: "ahead by",
      show: (it) => (it.flipped ? spellSeconds(it.net_lead_s) : ""),
    },
  ];
  return table(
    "Races",
    columns,
    d3.sort(list, (race) => !race.flipped),
    FIRST_ROWS,
  );
}

/**
 * @param {RecordingPart} part
 * @param {NonNullable<RecordingPart["races"]>} found
 * @param {import("report/timeline.js").Show} show
 */
export function racesSection(part, found, show) {
  if ("failure" in found) {
    const command = code(commandOn("races", part));
    return section("Races", caution("Not searched", found.failure), aside("To search: ", command));
  }
  if (!("list" in found))
    return section(
      "Races",
      paragraph("No receive or probe takes from any source, so none can race."),
    );
  const { wildcards, races, flipped, doubts, sites, list, left_out } = found;
  const cautions = doubts.map((doubt) => caution("Caution", doubt));
  const answer = paragraph(
    `${spellCount(races)} of ${spellCount(wildcards)} receives and probes from any source could have matched another message. `,
    races > 0 && `The monitor changed the winner of ${flipped ? spellCount(flipped) : "none"}.`,
  );
  if (!races) return section("Races", answer, ...cautions);
  const all = code(commandOn("races", part, "--all"));
  return section(
    "Races",
    answer,
    ...cautions,
    table("Racing lines", SITE_COLUMNS, sites, FIRST_ROWS),
    leftOut(left_out.sites),
    list.length > 0 && raceTable(list, show),
    list.length < races &&
      aside(`This page lists and marks ${list.length} of them. For all: `, all),
  );
}
