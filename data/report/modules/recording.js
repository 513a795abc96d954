// The page of one recording.
import { breakdownSection, regionsSection } from "report/breakdown.js";
import { recordCommand } from "report/commands.js";
import { code, facts, notice, section } from "report/dom.js";
import { findingsSection } from "report/findings.js";
import { hotspotsSection } from "report/hotspots.js";
import { matrixSection } from "report/matrix.js";
import { racesSection } from "report/races.js";
import { plural, programName } from "report/spell.js";
import { timelineSection } from "report/timeline.js";
import { weightsSection } from "report/weights.js";

/** @param {RecordingPart} part */
function detailSections(part) {
  const { timeline, findings, matrix, races, hotspots, correction } = part;
  const program = [
    ...(hotspots ? [hotspotsSection(hotspots)] : []),
    ...(correction.regions.length ? [regionsSection(correction)] : []),
  ];
  if (!timeline || !findings || !matrix || !races) {
    const why =
      "This recording holds no single calls, so it has no timeline, findings, matrix or races. " +
      "For those, record the program under the monitor trace";
    const command = recordCommand(part, "trace");
    return [
      ...program,
      section("Timeline", notice(why, command ? ": " : ".", command && code(command))),
    ];
  }
  const { element, show } = timelineSection(part, timeline, "list" in races ? races.list : []);
  return [
    element,
    findingsSection(part, findings, show),
    ...program,
    matrixSection(matrix),
    racesSection(part, races, show),
  ];
}

/**
 * @param {RecordingPart} part
 * @returns {import("report/main.js").Page}
 */
export function recordingPage(part) {
  const { command, monitor, mpi_library, hosts, already_net } = part.correction;
  const program = programName(command) || part.path;
  const size = `${plural(part.rank_count, "rank")} on ${plural(hosts, "host")}`;
  const conditions = facts([
    ["recording", part.path],
    ["command", command],
    ["monitor", monitor],
    ["MPI library", mpi_library],
    ["table", part.request.table],
  ]);
  return {
    title: `${program}, with and without its monitor`,
    subtitle: `${part.path} · ${size} · ${already_net ? "in net time, already corrected for" : "under"} ${monitor}`,
    sections: [
      weightsSection(part),
      ...detailSections(part),
      breakdownSection(part.correction),
      section("Conditions", conditions),
    ],
  };
}
