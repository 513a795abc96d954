// The verdict of `correct`: gross, tare and net of the whole run.
import { caution, element, paragraph, section } from "report/dom.js";
import {
  plural,
  spellCount,
  spellPercent,
  spellPercentRange,
  spellSeconds,
  typeset,
  UNMEASURED,
} from "report/spell.js";

/** @param {Correction} correction With enough digits that the interval's ends differ, in one unit. */
function runSpeller({ gross_s, net_low_s, net_high_s }) {
  const unit = (gross_s ?? 0) >= 1 ? 0 : (gross_s ?? 0) >= 1e-3 ? 1 : 2;
  const width = ((net_high_s ?? 0) - (net_low_s ?? 0)) * 1000 ** unit;
  const decimals = width > 0 ? Math.min(Math.max(1 - Math.floor(Math.log10(width)), 1), 6) : 3;
  /** @param {Measure} time_s */
  return (time_s) =>
    time_s === null
      ? UNMEASURED
      : `${(time_s * 1000 ** unit).toFixed(decimals)} ${["s", "ms", "µs"][unit]}`;
}

/** @param {Correction} correction */
function tiles(correction) {
  const { gross_s, tare_s, net_low_s, net_high_s, method } = correction;
  if (gross_s === null)
    return paragraph("The run's time is unknown: no rank reached MPI_Finalize.");
  const spell = runSpeller(correction);
  /** @type {(name: string, key: "gross_s" | "tare_s" | "net_s", remark: string) => HTMLElement} */
  const tile = (name, key, remark) =>
    element(
      "div",
      {},
      element("dt", {}, name),
      element("dd", { class: "value", "data-field": key }, spell(correction[key])),
      element("dd", { class: "faint" }, remark),
    );
  return element(
    "dl",
    { class: "tiles" },
    tile(
      "Gross: as recorded",
      "gross_s",
      `from MPI_Init to ${correction.complete ? "MPI_Finalize" : "the last record"}`,
    ),
    tile(
      "Tare: the monitor's effect",
      "tare_s",
      `${spellPercent(tare_s === null ? null : (100 * tare_s) / gross_s)} of gross`,
    ),
    tile(
      "Net: without the monitor",
      "net_s",
      `${method === "replay" ? "interval" : "bounds"} ${spell(net_low_s)} to ${spell(net_high_s)}`,
    ),
  );
}

/** @param {Correction} correction */
function gaugeNote({ gauge_s, gauge_low_s, gauge_high_s }) {
  if (gauge_s === null) return "The tare includes that of the gauge, which is not known. ";
  const interval = `${spellSeconds(gauge_low_s)} to ${spellSeconds(gauge_high_s)}`;
  return (
    gauge_s !== 0 &&
    `Of the tare, ${spellSeconds(gauge_s)} (${interval}) is the gauge's and not the tool's. `
  );
}

/** @param {Correction} correction */
const slowingNote = ({ slowing_percent, slowing_low_percent, slowing_high_percent }) =>
  typeof slowing_percent === "number" &&
  "The tare includes the slowing that no probe sees, which the table measured on this program as " +
    `${spellPercentRange(slowing_percent, slowing_low_percent, slowing_high_percent)} of the probes. `;

/** @param {Correction} correction */
function notes(correction) {
  const { calls, messages, unmatched, init_monitor_s, finalize_monitor_s } = correction;
  const { clock_error_s, clock_repairs, largest_repair_s } = correction;
  const matched =
    messages === null ? "" : `, ${plural(messages, "message")}, ${spellCount(unmatched)} unmatched`;
  const closing =
    finalize_monitor_s === null ? "" : ` and ${spellSeconds(finalize_monitor_s)} to closing it`;
  return paragraph(
    gaugeNote(correction),
    slowingNote(correction),
    `${plural(calls, "call")}${matched}. `,
    (clock_error_s ?? 0) > 0 &&
      `The ranks' clocks differ, and are aligned to within ${spellSeconds(clock_error_s)}. `,
    clock_repairs > 0 &&
      `The clocks needed ${plural(clock_repairs, "repair")}, the largest ${spellSeconds(largest_repair_s)}. `,
    init_monitor_s !== null &&
      `Outside this time, the monitor added ${spellSeconds(init_monitor_s)} to opening MPI${closing}.`,
  );
}

/** @param {RecordingPart} part */
export function weightsSection({ correction, warnings }) {
  return section(
    "Verdict",
    ...correction.doubts.map((doubt) => caution("Caution", typeset(doubt.text))),
    ...warnings.map((warning) => caution("Warning", warning)),
    tiles(correction),
    notes(correction),
  );
}
