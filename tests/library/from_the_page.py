"""Looks costs up as docs/formats.md says, and prints how many agree with libmpitare's."""
import ctypes
import itertools
import json
import math
import sys
from typing import Any

Row = dict[str, Any]
Found = tuple[list[float], bool]  # cost, low and high; and whether they are extrapolated

VARIANTS = ["", "split_communicator", "many_requests", "persistent_requests",
            "many_persistent_requests", "any other", "no_peer"]


def figures(row: Row, cold: bool) -> Found:
    source = row.get("cold", {}) if cold else row
    guessed = source.get("cost_ns") is None
    return [(row if guessed else source)[key] for key in ("cost_ns", "low_ns", "high_ns")], guessed


def interpolate(points: dict[int, Found], wanted: int) -> Found:
    below = max((at for at in points if at <= wanted), default=min(points))
    above = min((at for at in points if at >= wanted), default=max(points))
    share = (wanted - below) / (above - below) if above > below else 0
    mixed = [a + (b - a) * share for a, b in zip(points[below][0], points[above][0])]
    return mixed, points[below][1] or points[above][1] or not below <= wanted <= above


def is_remote(row: Row) -> bool:
    return bool(row["placement"] == "other_host")


def stand_in(costs: list[Row], cold: bool) -> Found:
    rows = [row for row in costs if not row["variant"].startswith("many_")] or costs
    smallest: dict[tuple[str, str, bool, int], Row] = {}
    for row in sorted(rows, key=lambda row: int(row["bytes"])):
        smallest.setdefault((row["function"], row["variant"], is_remote(row), row["ranks"]), row)
    found = sorted(figures(row, cold)[0] for row in smallest.values())
    return [found[len(found) // 2][0], min(min(each) for each in found),
            max(max(each) for each in found)], True


def look_up(costs: list[Row], function: str, size: int, ranks: int, flags: int) -> Found:
    remote, cold, no_peer = (bool(flags & bit) for bit in (1, 2, 4))
    rows = [row for row in costs if row["function"] == function]
    if not rows:
        return stand_in(costs, cold)
    order = ["no_peer"] * no_peer + VARIANTS
    variant = min((row["variant"] for row in rows),
                  key=lambda name: order.index(name if name in order else "any other"))
    rows = [row for row in rows if row["variant"] == variant]
    rows = [row for row in rows if is_remote(row) == remote] or rows
    series: dict[int, dict[int, Found]] = {}
    for row in rows:
        series.setdefault(row["ranks"], {}).setdefault(row["bytes"], figures(row, cold))
    found, guessed = interpolate({n: interpolate(sizes, size) for n, sizes in series.items()}, ranks)
    return found, guessed or variant != order[0] or is_remote(rows[0]) != remote


class Cost(ctypes.Structure):
    _fields_ = [("extrapolated", ctypes.c_uint32), ("interpolated", ctypes.c_uint32),
                ("typical_ns", ctypes.c_double * 3)]


def main(library_path: str, table_path: str) -> None:
    library = ctypes.CDLL(library_path)
    library.mpitare_table_open.restype = library.mpitare_monitor_at.restype = ctypes.c_void_p
    table = ctypes.c_void_p(library.mpitare_table_open(table_path.encode(), None, ctypes.c_size_t(0)))
    with open(table_path, encoding="utf-8") as file:
        monitors = json.load(file)["monitors"]
    agreed = 0
    for index, costs in enumerate(monitor["costs"] for monitor in monitors):
        monitor = ctypes.c_void_p(library.mpitare_monitor_at(table, ctypes.c_size_t(index)))
        names = {row["function"] for row in costs} | ({"MPI_Unheard_of"} if costs else set())
        for name, size, ranks, flags in itertools.product(
                names, (0, 8, 300, 1024, 1500, 1 << 40), (1, 2, 3, 6, 64), range(8)):
            cost = Cost()
            library.mpitare_lookup(monitor, name.encode(), ctypes.c_uint64(size), ranks, flags,
                                   ctypes.byref(cost), ctypes.c_size_t(ctypes.sizeof(cost)))
            found, guessed = look_up(costs, name, size, ranks, flags)
            same = [math.isclose(a, b, abs_tol=1e-6) for a, b in zip(found, cost.typical_ns)]
            if not all(same) or guessed != bool(cost.extrapolated):
                sys.exit(f"{name} {size} {ranks} {flags}: {found} {guessed}, "
                         f"not {list(cost.typical_ns)}")
            agreed += 1
    print(agreed, "agree")


main(*sys.argv[1:])
