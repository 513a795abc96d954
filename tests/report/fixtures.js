// Results and recordings to draw, and the built programs that make and read them.
import { execFileSync, execSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const BUILD = process.env.MPITARE_BUILD ?? ".";
const BLOCKS = 40;
const STALL_NS = 2000;

export const MPITARE = `${BUILD}/mpitare`;
export const HAS_MPI = existsSync(`${BUILD}/mpitare-driver`);

/** @param {string} name */
export const stored = (name) => fileURLToPath(new URL(`../stored/1/${name}`, import.meta.url));

/** @param {string[]} words */
export const mpitare = (...words) =>
  execFileSync(MPITARE, words, { encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 });

/** @param {string[]} words */
export const mpitareJson = (...words) => JSON.parse(mpitare(...words, "--format", "json"));

/** @param {string} command As the page offers it. Gives all that it prints. */
export const paste = (command) =>
  execSync(`${command} 2>&1`, {
    encoding: "utf8",
    env: { ...process.env, PATH: `${BUILD}:${process.env.PATH}` },
  });

/** @type {(folder: string, monitor: string, workload: string) => unknown} */
export const recordTwin = (folder, monitor, workload) =>
  paste(
    `timeout 60 ${process.env.MPIEXEC ?? "mpiexec"} -n 2 mpitare record -m ${monitor} -o ${folder} ` +
      `-- mpitare-workload --milliseconds 50 ${workload} ${folder}.truth`,
  );

/** @type {(folder: string, ranks: number, callsARank: number, ...kind: "sites"[]) => unknown} */
export const simulateRun = (folder, ...shape) =>
  execFileSync(`${BUILD}/tests/bin/simulated-run`, [folder, ...shape.map(String)]);

/**
 * Two sizes, with no tails or burdens measured. Each monitor stalls once in a launch.
 * @param {string} folder
 * @param {Record<string, number>} costs_ns By monitor.
 * @param {{specs?: Record<string, string>, launches?: number, rankCounts?: number[]}} options
 */
export function writeResults(folder, costs_ns, { specs = {}, launches = 5, rankCounts = [2, 4] }) {
  /** @type {(name: string, format: string, fields: object) => void} */
  const write = (name, format, fields) =>
    writeFileSync(`${folder}/${name}.json`, JSON.stringify({ format, version: 1, ...fields }));
  const cells = [
    { op: "probe", bytes: 0, weight: 1, placement: "self" },
    { op: "pingpong", bytes: 8, weight: 1, placement: "shared_cache" },
    { op: "pingpong", bytes: 4096, weight: 1, placement: "shared_cache" },
  ];
  const groups = rankCounts.map((ranks) => ({ ranks, threaded: false, cells }));
  const monitors = Object.keys(costs_ns).map((monitor) => ({
    monitor,
    spec: specs[monitor] ?? monitor,
  }));
  const conditions = { mpi_library: "MPI", processor: "model", hosts: ["<b>host</b>"] };
  mkdirSync(folder);
  write("results", "mpitare-results", {
    created: "2025-01-01",
    seed: 1,
    launches,
    suite: { monitors },
    groups,
  });
  for (const group of groups.keys())
    for (const [monitor, cost_ns] of Object.values(costs_ns).entries())
      for (let round = 0; round < launches; round++) {
        const measured = cells.map((cell) => {
          const bare_ns = Array.from({ length: BLOCKS }, () => 200 + cell.bytes);
          const monitored_ns = bare_ns.map(
            (ns, block) =>
              ns + cost_ns * (1 + group) + Math.sin(block + 7 * round) + round / 3 - 0.6,
          );
          if (cost_ns) monitored_ns[0] += STALL_NS;
          return { ...cell, repetitions: 1, bare_ns, monitored_ns };
        });
        write(`launch-${group}-${monitor}-${round}`, "mpitare-launch", {
          paired: true,
          conditions,
          cells: measured,
          first_probe: measured[0],
          last_probe: measured[0],
        });
      }
}
