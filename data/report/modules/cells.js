// Naming and finding the cells of results.
import { spellBytes, spellCount } from "report/spell.js";

/** @param {Cell} cell */
export const cellKey = (cell) => JSON.stringify([cell.op, cell.ranks, cell.bytes, cell.placement]);

/** @param {number} bytes Exactly, since two sizes may lie close on either side of a jump. */
export const spellSize = (bytes) =>
  bytes % (bytes < 2 ** 20 ? 2 ** 10 : 2 ** 20) ? `${spellCount(bytes)} B` : spellBytes(bytes);

/**
 * Gives names such as "pingpong 8 B", with the ranks and the placement where there are several.
 * @param {Cell[]} cells
 * @returns {(cell: Cell, without?: "bytes" | "ranks") => string}
 */
export function cellNamer(cells) {
  const sized = new Set(cells.filter((cell) => cell.bytes).map((cell) => cell.op));
  const severalRanks = cells.some((cell) => cell.ranks !== cells[0].ranks);
  const placements = d3.rollup(
    cells,
    (group) => new Set(group.map((cell) => cell.placement)).size,
    (cell) => `${cell.op} ${cell.ranks}`,
  );
  return (cell, without) =>
    cell.op +
    (without !== "bytes" && sized.has(cell.op) ? ` ${spellSize(cell.bytes)}` : "") +
    (without !== "ranks" && severalRanks ? `, -n ${cell.ranks}` : "") +
    (placements.get(`${cell.op} ${cell.ranks}`) === 1 ? "" : `, ${cell.placement}`);
}

/** @type {import("report/table.js").Column<Cell>[]} */
export const CELL_COLUMNS = [
  { key: "op", title: "operation" },
  { key: "ranks", title: "ranks" },
  { key: "bytes", title: "size", show: (cell) => spellSize(cell.bytes) },
];

/** @param {ResultsPart} part */
export function indexResults(part) {
  const rows = part.comparison.overheads;
  const ranked = part.ranking.places.map((place) => place.monitor);
  const monitors = [...new Set([...ranked, ...Object.keys(part.specs)])];
  const byCell = d3.group(rows, cellKey);
  return {
    part,
    rows,
    /** The control, and then from the cheapest. */
    monitors,
    /** Each once. */
    cells: [...byCell.values()].map((group) => /** @type {Cell} */ (group[0])),
    name: cellNamer(rows),
    /** @param {Cell} cell */
    rowsOf: (cell) =>
      d3.sort(byCell.get(cellKey(cell)) ?? [], (row) => monitors.indexOf(row.monitor)),
  };
}

/** @typedef {ReturnType<typeof indexResults>} Results */
