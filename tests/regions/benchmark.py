"""benchmark.py BUILD_FOLDER MPIEXEC [cost|dearest|size|twin|program]...

The figures of docs/figures.md. MONITOR weighs a real tool in place of the mock. The part
`program` needs PROGRAM, an instrumented program with its arguments, and takes RANKS and ROUNDS.
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

BUILD = Path(sys.argv[1])
MPIEXEC = shlex.split(sys.argv[2])
MPITARE = str(BUILD / "mpitare")
PLANTED = str(BUILD / "tests/bin/planted_regions")
MONITOR = os.environ.get("MONITOR", f"preload:{BUILD}/tests/bin/.libs/libhook_tool.so")
IDLE_TOOL = f"preload:{BUILD}/tests/bin/.libs/idle_hooks.so"
ROUNDS = int(os.environ.get("ROUNDS", "9"))


def run(*command: str, **variables: str) -> str:
    environment = dict(os.environ, **variables)
    return subprocess.run(
        command, check=True, capture_output=True, text=True, env=environment, timeout=600
    ).stdout


def record(monitor: str, *program: str, ranks: str = "1", **variables: str) -> str:
    recorder = [MPITARE, "record", "--force", "-m", monitor, "-o", "out", "--"]
    return run(*MPIEXEC, "-n", ranks, *recorder, *program, **variables)


def read(command: str) -> Any:
    return json.loads(run(MPITARE, command, "out", "--format", "json"))


def spread(values: list[float], digits: int = 1) -> str:
    middle, least, most = statistics.median(values), min(values), max(values)
    return f"{middle:.{digits}f} ({least:.{digits}f} to {most:.{digits}f})"


def visit_and_floor_ns(monitor: str) -> list[float]:
    lines = record(monitor, PLANTED, "cost", "2000000").splitlines()
    return [statistics.median(float(line.split()[at]) for line in lines) for at in (0, 1)]


def cost() -> None:
    floors: dict[str, list[float]] = {IDLE_TOOL: [], "regions": []}
    floor_ns = []
    for _ in range(ROUNDS):
        empty_ns = visit_and_floor_ns("none")[0]
        for monitor, each in floors.items():
            visit_ns, floor = visit_and_floor_ns(monitor)
            each.append((visit_ns - empty_ns) / floor)
            floor_ns.append(floor)
    print(f"the floor: {spread(floor_ns)} ns")
    print(f"the gauge adds {spread(floors[IDLE_TOOL], 2)} floors to a visit")
    print(f"regions adds {spread(floors['regions'], 2)} floors")


def dearest() -> None:
    for monitor in (MONITOR, "trace+regions"):
        errors, named = [], 0
        for _ in range(ROUNDS):
            true_s = float(record(monitor, PLANTED, "dearest", "400"))
            regions = read("correct")["regions"]
            by_net = max(regions, key=lambda region: float(region["net_s"]))
            named += regions[0]["name"] == "small" and by_net["name"] == "large"
            errors.append(100 * (by_net["net_s"] / true_s - 1))
        print(f"{monitor}: gross names small, and net large, in {named} of {ROUNDS} launches;")
        print(f"  its net time is off by {spread(errors)}%")


def size() -> None:
    for monitor in (IDLE_TOOL, "regions"):
        for visits in (10**7, 10**9):
            peak_kib = int(record(monitor, PLANTED, "size", str(visits)))
            file_bytes = sum(path.stat().st_size for path in Path("out").iterdir())
            print(f"{monitor}, {visits:,} visits: {peak_kib:,} KiB, a file of {file_bytes:,} bytes")


def twin() -> None:
    launcher = ["--mpiexec", sys.argv[2], "--workloads", "regions"]
    print(run(MPITARE, "validate", *launcher, "-m", MONITOR, "-m", "trace+regions"))


def program() -> None:
    """Each gauged launch is set against the mean of the bypassed ones on either side of it."""
    command, ranks = shlex.split(os.environ["PROGRAM"]), os.environ.get("RANKS", "1")

    def bypassed_s() -> float:
        record("null", *command, ranks=ranks, MPITARE_BYPASS_TOOLS="1")
        return float(read("show")["gross_s"])

    bare_s, launches = [bypassed_s()], []
    for _ in range(ROUNDS):
        record(MONITOR, *command, ranks=ranks)
        launches.append(read("correct"))
        bare_s.append(bypassed_s())
    pairs = [(each, statistics.mean(bare_s[at : at + 2])) for at, each in enumerate(launches)]
    removed = [100 * each["tare_s"] / (each["gross_s"] - truth) for each, truth in pairs]
    held = sum(each["net_low_s"] <= truth <= each["net_high_s"] for each, truth in pairs)
    visits = sum(region["visits"] for region in launches[0]["regions"])
    print(f"{visits:,} visits; bypassed {spread([1e3 * each for each in bare_s], 0)} ms", end="")
    for key in ("gross", "gauge", "net"):
        median_s = statistics.median(each[key + "_s"] for each in launches)
        print(f", {key} {1e3 * median_s:.0f}", end="")
    print(f"\n  removed {spread(removed)}%; the interval held the truth in {held} of {ROUNDS}")


def main() -> None:
    parts = {part.__name__: part for part in (cost, dearest, size, twin, program)}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in sys.argv[3:] or ("cost", "dearest", "size", "twin"):
            parts[name]()


main()
