// What `mpitare report` puts into the page. Fields that commands print keep their names.
// It is private to the page: scripts should read the commands' JSON. Give a new figure a call of
// checkEveryChoice (tests/report/figures.js), which compares its marks, table, CSV and JSON.

declare const Plot: typeof import("@observablehq/plot");
declare const d3: typeof import("d3");

/** Null was not measured. */
type Measure = number | null;

/** A row of a table, or of a CSV file. */
type Row = Record<string, string | number | boolean | null | undefined>;

interface Content {
  mpitare: string;
  licences: string;
  parts: (ResultsPart | ChangesPart | WeighingPart | RecordingPart)[];
}

/** One operation, size and placement, on one number of ranks. */
type Cell = { op: string; ranks: number; bytes: number; placement: string };

/** The fields of an estimate and its interval. */
type Estimated<Stem extends string, Unit extends string> = Record<
  `${Stem}${"" | "_low" | "_high"}_${Unit}`,
  Measure
>;

type Overhead = Cell &
  Estimated<"overhead" | "amortized", "percent"> &
  Estimated<"amortized" | "tail", "ns"> & {
    monitor: string;
    bare_ns: Measure;
    overhead_ns: Measure;
    low_ns: Measure;
    high_ns: Measure;
    longest_ns: Measure;
    bare_longest_ns: Measure;
    floor_ratio?: Measure;
    paired: boolean;
    launches: number;
  };

type Change = Overhead &
  Estimated<"older_overhead" | "older_amortized" | "change" | "amortized_change", "ns"> & {
    changed: boolean;
  };

/** The score is what real operations suffer under the monitor, if any were measured. */
type Rank = Partial<Estimated<"score", "percent">> & {
  monitor: string;
  /** From the place above. */
  differs: "-" | "yes" | "no" | "no interval";
};

/** `compare --format json` */
interface Comparison<Item> {
  conditions: {
    mpi_library: string;
    processor: string;
    timer: string;
    buffers: string;
    start: string;
    topology: string;
    hosts: string[];
    floor_ns: Measure;
  };
  warnings: string[];
  failures: Record<string, string>;
  skipped: Record<string, string>;
  overheads: Item[];
  burdens: Row[];
}

interface ResultsPart {
  kind: "results";
  path: string;
  comparison: Comparison<Overhead>;
  ranking: {
    answer: string;
    places: Rank[];
    first: Cell;
    second: Cell | null;
  };
  specs: Record<string, string>;
  source: { created: string; mpitare: string; launcher: string; seed: number };
  percentiles: number[];
  distributions: (Cell & { monitor: string; blocks: number; overhead_ns: Measure[] })[];
}

/** It compares the parts at two places in the page. */
interface ChangesPart {
  kind: "changes";
  older: number;
  newer: number;
  comparison: Comparison<Change> & { tested: number; confidence_percent: number };
}

/** `weigh --format json`. A text that it lacks is empty. */
interface WeighingPart {
  kind: "weighing";
  path: string;
  opening: string;
  answer: string[];
  program: string;
  bare_program: string;
  launcher: string;
  ranks: number;
  results: Weighed[];
}

type Weighed = Estimated<"bare" | "overhead" | "startup" | "shutdown", "s"> &
  Estimated<"overhead", "percent"> & {
    monitor: string;
    spec: string;
    method: string;
    failure: string;
    launch_count: number;
    ran_out_of_time: boolean;
    doubts: string[];
    functions: (Estimated<"overhead", "percent"> & { function: string })[];
  };

type Timescale = "gross" | "net";

/** From and to, in nanoseconds. */
type Extent = [number, number];

/** How many rows of each long list are not in the page. */
type LeftOut = { left_out: Record<string, number | undefined> };

/** A trace has all of the optional fields, and a profile none but the hotspots of its samples. */
interface RecordingPart {
  kind: "recording";
  path: string;
  rank_count: number;
  request: {
    from_ns: Measure;
    to_ns: Measure;
    ranks: [first: number, last: number][];
    libraries: string[];
    table: string | null;
    monitor: string | null;
  };
  warnings: string[];
  correction: Correction;
  timeline?: Timeline;
  matrix?: Matrix;
  findings?: Findings;
  hotspots?: Hotspots;
  races?: Races | { wildcards: 0 } | { failure: string };
}

/** `correct --format json` */
interface Correction extends LeftOut, Estimated<"slowing", "percent"> {
  command: string;
  monitor: string;
  mpi_library: string;
  hosts: number;
  already_net: boolean;
  complete: boolean;
  doubts: { text: string }[];
  method: "replay" | "bounds";
  gross_s: Measure;
  tare_s: Measure;
  net_s: Measure;
  net_low_s: Measure;
  net_high_s: Measure;
  gauge_s: Measure;
  gauge_low_s: Measure;
  gauge_high_s: Measure;
  init_monitor_s: Measure;
  finalize_monitor_s: Measure;
  calls: number;
  messages: Measure;
  unmatched: Measure;
  clock_error_s: Measure;
  clock_repairs: number;
  largest_repair_s: Measure;
  functions: { name: string; calls: number; gross_s: Measure; tare_s: Measure; net_s: Measure }[];
  regions: Region[];
  visits: number;
  ranks: Row[];
}

type Region = Estimated<"net", "s"> & {
  name: string;
  brief: string;
  file: string | null;
  line: Measure;
  visits: number;
  gross_s: Measure;
  tare_s: Measure;
};

/** It has either the detail or the summary. */
interface Timeline {
  lanes: Lane[];
  most_calls: number;
  most_lanes: number;
  /** The lane is -1 for a rank that is not drawn. `mixed` is 1 for several segments in one. */
  path: [lane: number, mixed: number, ...gross: Extent, ...net: Extent][];
  detail?: Detail;
  summary?: Summary;
}

interface Lane extends Record<Timescale, Extent | null> {
  first_rank: number;
  last_rank: number;
  thread: number;
  threads: number;
}

/** Each time is a step from the one before it on the same timescale. */
interface Detail {
  places: { function: string; site: string }[];
  /**
   * For each lane, ten numbers a call: its place; its empty polls; in gross time the probe's entry,
   * the call's entry, the end of its wait, its exit and the probe's; in net time the middle three.
   */
  calls: number[][];
  /** Seven numbers each: two lanes, bytes, and sent and received in gross and then in net time. */
  messages: number[];
}

/** For each lane and bin, thousandths spent waiting, polling, in calls and (gross only) in probes. */
interface Summary extends Record<Timescale, number[][]> {
  bin_ns: number;
  calls: number[];
  net_ties_ns: number[];
}

interface Matrix {
  groups: [first: number, last: number][];
  pairs: [from: number, to: number, messages: number, bytes: number][];
}

/** The first rows of a list. */
type Listing<Item> = { rows: Item[]; left_out: number };

type SpelledTime = [value: string, interval: string];

interface Wait {
  kind: string;
  net: SpelledTime;
  gross: string;
  waiting: string;
  late: string;
  why: string;
  suggestion: string;
  worst: { rank: number } & Record<Timescale, Extent>;
}

interface Imbalance {
  what: string;
  net: SpelledTime;
  gross: string;
  mean: string;
  busiest: string;
  gross_rank: number;
  monitor_made: boolean;
}

/** In the words of `explain`. A sentence is empty where there is nothing to say. */
interface Findings {
  verdict: string;
  balancing: string;
  advice: string;
  waits: Listing<Wait>;
  monitors_waits: Listing<Wait>;
  path: Listing<{ what: string; net: SpelledTime; share: string; ranks: string }>;
  /** The whole run's comes first. */
  imbalances: Listing<Imbalance>;
  overlaps: Listing<{ what: string; gain: SpelledTime; blocked: SpelledTime }>;
}

type Hotspot = Estimated<"net" | "path", "s"> & {
  name: string;
  where: string;
  share_percent: Measure;
};

/** With no count of samples, they come from regions. */
type Hotspots = Listing<Hotspot> & { samples: Measure; advice: string };

type Race = {
  race: number;
  time_s: number;
  rank: number;
  site: string;
  winner: number;
  rivals: string;
  flipped: boolean;
  net_winner: number;
  net_lead_s: Measure;
};

/** `races --format json` */
interface Races extends LeftOut {
  wildcards: number;
  races: number;
  flipped: number;
  doubts: string[];
  sites: Row[];
  list: Race[];
}
