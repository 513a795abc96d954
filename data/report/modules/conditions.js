// What results were measured under, and what pairing could not see.
import { aside, facts, section, stacked } from "report/dom.js";
import { estimateOf, holdsZero } from "report/estimates.js";
import { CONTROL } from "report/monitors.js";
import { spellField, spellNs } from "report/spell.js";
import { table } from "report/table.js";

const LISTED_HOSTS = 16;

/**
 * @param {ResultsPart} part
 * @returns {[string, string][]}
 */
export function listConditions({ comparison: { conditions }, source }) {
  const { hosts } = conditions;
  const others = hosts.length > LISTED_HOSTS ? ` and ${hosts.length - LISTED_HOSTS} more` : "";
  return [
    ["measured", `${source.created}, by mpitare ${source.mpitare}`],
    ["MPI library", conditions.mpi_library],
    ["launcher", source.launcher],
    ["hosts", hosts.slice(0, LISTED_HOSTS).join(", ") + others],
    ["processor", conditions.processor],
    ["topology", conditions.topology],
    ["timer", conditions.timer],
    ["floor", spellNs(conditions.floor_ns)],
    ["buffers", conditions.buffers],
    ["start of collectives", conditions.start],
    ["seed", `${source.seed}`],
  ];
}

/** @param {ResultsPart} part */
export function conditionsSection(part) {
  const specs = Object.entries(part.specs).map(([monitor, spec]) => ({ monitor, spec }));
  const skipped = Object.entries(part.comparison.skipped).map(([what, why]) => ({ what, why }));
  const specColumns = [
    { key: "monitor", title: "monitor" },
    { key: "spec", title: "stands for" },
  ];
  const skipColumns = [
    { key: "what", title: "skipped" },
    { key: "why", title: "because" },
  ];
  const named = specs.filter(({ monitor, spec }) => monitor !== spec);
  return section(
    "Conditions",
    facts(listConditions(part)),
    named.length > 0 && table("Monitors", specColumns, named),
    skipped.length > 0 && table("Skipped", skipColumns, skipped),
  );
}

/**
 * @param {string} key
 * @param {string} title
 * @returns {import("report/table.js").Column<Row>}
 */
function burdenColumn(key, title) {
  /** @param {Row} row */
  function show(row) {
    const [value, low, high] = estimateOf(row, key);
    const words = spellField(key, value);
    if (value === null) return words;
    if (low === null || high === null) return stacked(words, "no interval");
    const unclear = low < high && holdsZero([value, low, high]);
    return stacked(unclear ? `(${words})` : words, `±${spellField(key, (high - low) / 2)}`);
  }
  return { key, title, show };
}

/** @param {ResultsPart} part */
export function burdensSection({ comparison: { burdens } }) {
  const columns = [
    { key: "monitor", title: "monitor" },
    { key: "ranks", title: "ranks" },
    burdenColumn("interrupted_percent", "lost to timers"),
    burdenColumn("threads_ns", "threads, a call"),
    burdenColumn("eviction_ns", "cache, a call"),
    burdenColumn("init_s", "MPI_Init"),
    burdenColumn("finalize_s", "MPI_Finalize"),
    burdenColumn("memory_bytes", "memory"),
    burdenColumn("disk_per_call_bytes", "disk, a call"),
  ];
  const monitored = burdens.filter((row) => row.monitor !== CONTROL);
  return section(
    "Other costs",
    aside(
      "What a monitor adds that timing its calls cannot see, with 95% intervals. ",
      "Parentheses mark an interval that holds zero.",
    ),
    table("Other costs", columns, monitored),
  );
}
