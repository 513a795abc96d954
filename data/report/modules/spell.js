// Numbers in words, rounded as the commands round them (cli/common/sheet.c).

export const UNMEASURED = "not measured";

/**
 * As printf does it: an exact tie goes to the even digit.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  const tie = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  const rounded = tie ? (2 * Math.round((value * 10 ** decimals) / 2)) / 10 ** decimals : value;
  const text = rounded.toFixed(decimals);
  return Number(text) === 0 ? text.replace("-", "") : text;
}

/**
 * @param {(value: number) => string} spell
 * @returns {(value: unknown) => string}
 */
const measured = (spell) => (value) =>
  typeof value === "number" && Number.isFinite(value) ? spell(value) : UNMEASURED;

const TIME_UNITS = ["ns", "µs", "ms", "s"];
const counts = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

export const spellCount = measured((value) => counts.format(value));

export const spellPercent = measured(
  (value) => `${fixed(value, Math.abs(value) < 99.95 ? 1 : 0)}%`,
);

export const spellNs = measured((time) => {
  let [value, unit] = [time, 0];
  for (; Math.abs(value) >= 999.5 && unit < 3; unit++) value /= 1000;
  const size = Math.abs(value);
  return `${fixed(value, size >= 99.95 ? 0 : size >= 9.995 || !unit ? 1 : 2)} ${TIME_UNITS[unit]}`;
});

export const spellSeconds = measured((value) => spellNs(value * 1e9));

export const spellBytes = measured((bytes) => {
  let [value, unit] = [bytes, 0];
  for (; Math.abs(value) >= 1024 && unit < 4; unit++) value /= 1024;
  const size = Math.abs(value);
  const decimals = Number.isInteger(value) || size >= 100 ? 0 : size < 10 ? 2 : 1;
  return `${fixed(value, decimals)} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
});

/**
 * @param {number} value
 * @param {number} half Of the interval, which is rounded up.
 * @param {number} decimals
 */
const withMargin = (value, half, decimals) =>
  `${fixed(value, decimals)} ±${fixed(Math.ceil(half * 10 ** decimals) / 10 ** decimals, decimals)}`;

/** @type {(value: Measure, low: Measure, high: Measure) => string} */
export function spellPercentEstimate(value, low, high) {
  if (value === null) return UNMEASURED;
  if (low === null || high === null) return `${spellPercent(value)}, no interval`;
  return `${withMargin(value, (high - low) / 2, Math.abs(value) < 100 ? 1 : 0)}%`;
}

/** @type {typeof spellPercentEstimate} "5.6% (3.0 to 8.3)" */
export const spellPercentRange = (value, low, high) =>
  value === null || low === null || high === null
    ? spellPercentEstimate(value, low, high)
    : `${fixed(value, 1)}% (${fixed(low, 1)} to ${fixed(high, 1)})`;

/**
 * "21.4 ±0.3 ns": both in the unit of the larger.
 * @param {unknown} value
 * @param {unknown} low
 * @param {unknown} high
 * @param {number} [most] Of a unit, before the next is taken.
 */
export function spellEstimate(value, low, high, most = 10_000) {
  if (typeof value !== "number") return UNMEASURED;
  if (typeof low !== "number" || typeof high !== "number") return `${spellNs(value)}, no interval`;
  const half = (high - low) / 2;
  const size = Math.max(Math.abs(value), half);
  let unit = 0;
  while (unit < 3 && size / 1000 ** unit >= most) unit++;
  const decimals = size / 1000 ** unit < 100 ? (unit && size / 1000 ** unit < 10 ? 2 : 1) : 0;
  return `${withMargin(value / 1000 ** unit, half / 1000 ** unit, decimals)} ${TIME_UNITS[unit]}`;
}

/**
 * The unit for times up to `size_ns`, and the decimals that tell two apart at `step_ns`.
 * @param {number} size_ns
 * @param {number} step_ns
 */
export function timeUnit(size_ns, step_ns) {
  const unit = Math.min(Math.max(Math.floor(Math.log10(size_ns) / 3), 0), 3) || 0;
  const decimals = Math.min(Math.max(3 * unit - Math.floor(Math.log10(step_ns)), 0), 3 * unit);
  return {
    name: TIME_UNITS[unit],
    /** @param {number} time_ns */
    digits: (time_ns) => fixed(time_ns / 1000 ** unit, decimals),
  };
}

/** @param {number} time_ns A round number, as on an axis. */
export function spellTick(time_ns) {
  const { name } = timeUnit(Math.abs(time_ns), 1);
  const value = Number((time_ns / 1000 ** TIME_UNITS.indexOf(name)).toPrecision(6));
  return time_ns ? `${value} ${name}` : "0";
}

/**
 * How an axis spells a field's round numbers.
 * @param {string} key
 * @returns {(tick: number) => string}
 */
export function tickSpeller(key) {
  if (key.endsWith("percent")) return (tick) => `${tick}%`;
  return key.endsWith("_s") ? (tick) => spellTick(tick * 1e9) : spellTick;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun, nouns = `${noun}s`) =>
  `${spellCount(count)} ${count === 1 ? noun : nouns}`;

/** @param {string} command */
export const programName = (command) => command.split(" ")[0].split("/").pop();

/** @param {string} sentence As a terminal shows it. */
export const typeset = (sentence) => sentence.replace(/(\d) us\b/g, "$1 µs");

/**
 * A field of a row; its name ends in its unit.
 * @param {string} key
 * @param {Row[string]} value
 */
export function spellField(key, value) {
  if (typeof value === "string") return value;
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (/(begin|end)_ns$/.test(key)) return `${spellCount(value)} ns`;
  if (key.endsWith("_ns")) return spellNs(value);
  if (key.endsWith("_s")) return spellSeconds(value);
  if (key.endsWith("percent")) return spellPercent(value);
  if (key.endsWith("bytes")) return spellBytes(value);
  if (key.endsWith("_ratio")) return measured((ratio) => fixed(ratio, 2))(value);
  return Number.isInteger(value) ? spellCount(value) : measured(String)(value);
}
