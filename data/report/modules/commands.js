// The commands that the page offers. Each can be pasted into a shell, and pasted again.
import { CONTROL } from "report/monitors.js";
import { timeUnit } from "report/spell.js";

/** Room for an uneven spread of calls, and for calls that bring several messages. */
const FILL = 0.7;
const RANKS_AT_ONCE = 16;

/** @param {RecordingPart["request"]["ranks"]} ranges */
export const spellRanks = (ranges) =>
  ranges.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`)).join(",");

/** @param {string} word */
const shellWord = (word) =>
  /^[\w./+:,=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** @param {string[]} words */
const shellLine = (...words) => words.map(shellWord).join(" ");

/**
 * An output in the present folder, named for its input and what it adds: `--force` then replaces
 * only what the same command wrote.
 * @param {string} input
 * @param {string} suffix
 */
const outputWords = (input, suffix) => [
  "-o",
  `${/[^/.-][^/]*(?=\/*$)/.exec(input)?.[0] ?? "mpitare"}-${suffix}`,
  "--force",
];

/**
 * Measures the same monitors at several sizes, or on several numbers of ranks.
 * @param {ResultsPart} part
 * @param {"bytes" | "ranks"} along
 */
export function benchCommand({ path, specs, source, ranking: { first } }, along) {
  const words = Object.entries(specs)
    .filter(([name]) => name !== CONTROL)
    .flatMap(([name, spec]) => ["-m", name === spec ? spec : `${name}=${spec}`]);
  if (source.launcher) words.push("--mpiexec", source.launcher);
  if (along === "bytes") words.push("-n", `${first.ranks}`, "--bytes", "8,4k,1m");
  else words.push("-n", `${first.ranks},${2 * first.ranks}`);
  return shellLine("mpitare", "bench", ...words, ...outputWords(path, `by-${along}`));
}

/**
 * Runs the program again under a monitor. Null if the recording does not name its program.
 * @param {RecordingPart} part
 * @param {string} monitor
 */
export function recordCommand({ path, rank_count, correction: { command } }, monitor) {
  if (!command.trim()) return null;
  const recording = ["mpitare", "record", "-m", monitor, ...outputWords(path, monitor)];
  const program = command.trim().split(/ +/);
  return shellLine("mpiexec", "-n", `${rank_count}`, ...recording, "--", ...program);
}

/**
 * @param {string} command
 * @param {RecordingPart} part
 * @param {string[]} options
 */
export function commandOn(command, { path, request: { libraries, table, monitor } }, ...options) {
  const words = ["mpitare", command, path.startsWith("-") ? `./${path}` : path];
  if (table) words.push("--table", table);
  if (command !== "races") {
    if (monitor) words.push("--monitor", monitor);
    for (const pattern of libraries) words.push("--library", pattern);
  }
  return shellLine(...words, ...options);
}

/**
 * @param {RecordingPart} part
 * @param {Extent} extent In gross time.
 * @param {RecordingPart["request"]["ranks"]} ranks
 */
function reportCommand(part, [from, to], ranks) {
  const step_ns = Math.max((to - from) / 100, 1);
  const unit = timeUnit(Math.max(-from, to), step_ns);
  const [first, last] = [from, to].map(
    (time_ns) => unit.digits(time_ns) + unit.name.replace("µ", "u"),
  );
  const chosen = ranks.length ? ["--ranks", spellRanks(ranks)] : [];
  const output = outputWords(part.path, "detail.html");
  return commandOn("report", part, "--from", first, "--to", last, ...chosen, ...output);
}

/**
 * @param {RecordingPart} part
 * @param {number} rank
 * @returns {RecordingPart["request"]["ranks"]}
 */
function ranksAround({ rank_count }, rank) {
  const first = rank - (rank % RANKS_AT_ONCE);
  return [[first, Math.min(first + RANKS_AT_ONCE, rank_count) - 1]];
}

/**
 * For an episode that the page's timeline does not cover.
 * @param {RecordingPart} part
 * @param {number} rank
 * @param {Extent} episode
 */
export function commandForEpisode(part, rank, [begin, end]) {
  const margin_ns = Math.max(end - begin, 1e4);
  const ranks = part.rank_count > RANKS_AT_ONCE ? ranksAround(part, rank) : [];
  return reportCommand(part, [begin - margin_ns, end + margin_ns], ranks);
}

/**
 * As much of the middle of a summary's view as can be drawn call by call.
 * @param {RecordingPart} part
 * @param {import("report/tracks.js").OpenTimeline} timeline
 * @param {Extent} view In gross time.
 * @param {number} rank One that must be shown.
 */
export function commandForView(part, { summary, lanes, bounds, most_calls }, view, rank) {
  const { calls, bin_ns } = /** @type {Summary} */ (summary);
  const threads = d3.sum(lanes, (lane) => lane.threads);
  const grouped = threads > lanes.length;
  const room = FILL * most_calls * (grouped ? Math.max(threads / RANKS_AT_ONCE, 1) : 1);
  const [first, last] = view.map((time_ns) =>
    Math.min((time_ns - bounds.gross[0]) / bin_ns, calls.length),
  );
  const middle = Math.floor((first + last) / 2);
  let [from, to, count] = [middle, middle + 1, calls[middle]];
  for (let grown = true; grown; ) {
    const before = from > first && count + calls[from - 1] <= room;
    if (before) count += calls[--from];
    const after = to < last && count + calls[to] <= room;
    if (after) count += calls[to++];
    grown = before || after;
  }
  const begin = bounds.gross[0] + from * bin_ns;
  const end = begin + (to - from) * bin_ns * Math.min(room / count, 1);
  return reportCommand(part, [begin, end], grouped ? ranksAround(part, rank) : part.request.ranks);
}
