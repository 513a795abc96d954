"""Corrects the files that tools leave of the twin workloads. docs/figures.md has its output.

Run it in the build folder. Each tool runs alone, with no gauge. Launches are kept in --folder, and
a second run adds to them; with --rounds 0 it only corrects them again, as with another table.
A launch that lost over 5% of its time to other processes is left out.
"""
import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

MPITARE = str(Path.cwd() / "mpitare")


class Score(NamedTuple):
    removed_percent: float
    held: bool  # the interval holds the bare time
    width: float  # of the interval, over the ranks' summed probes
    least_net_s: float
    doubts: set[str]


def launch(options: argparse.Namespace, entry: dict[str, Any], workload: str, parent: Path) -> None:
    variables = dict(line.split("=", 1) for line in entry.get("env", []))
    subprocess.run([*shlex.split(options.mpiexec), MPITARE, "record", "--no-gauge", "-m", entry["spec"],
                    "-o", "recording", "--", MPITARE + "-workload", "--milliseconds", "200", workload,
                    "truth.json"], cwd=tempfile.mkdtemp(dir=parent), env={**os.environ, **variables},
                   timeout=60, check=True, capture_output=True)


def had_its_cores(run: Path) -> bool:
    truth = json.loads((run / "truth.json").read_text())
    return bool(truth["preempted_s"] < 0.05 * (truth["monitored_s"] + truth["bare_s"]))


def score(options: argparse.Namespace, monitor: str, run: Path) -> Score:
    path = [*run.glob("**/*.otf2"), *run.glob("*.mpiP"), run][0]
    result = json.loads(subprocess.run(
        [MPITARE, "correct", path, "--table", options.table, "--monitor", monitor, "--format", "json"],
        check=True, stdout=subprocess.PIPE).stdout)
    truth = json.loads((run / "truth.json").read_text())
    overhead_s = truth["monitored_s"] - truth["bare_s"]
    low_s, high_s = result["net_low_s"], result["net_high_s"]
    return Score(100 * result["tare_s"] / overhead_s, low_s <= result["gross_s"] - overhead_s <= high_s,
                 (high_s - low_s) / sum(rank["probes_s"] for rank in result["ranks"]),
                 min(function["net_s"] for function in result["functions"]),
                 {doubt["kind"] for doubt in result["doubts"]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("-m", dest="monitor", required=True, help="a name in the table")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--mpiexec", default="mpiexec -bind-to core -n 2")
    parser.add_argument("workloads", nargs="+")
    options = parser.parse_args()
    table = {entry["monitor"]: entry for entry in json.loads(options.table.read_text())["monitors"]}
    print("| workload | removed, % | median | held | width / probes | least net, s | cautions |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for workload in options.workloads:
        parent = options.folder / options.monitor / workload
        parent.mkdir(parents=True, exist_ok=True)
        for _ in range(options.rounds):
            launch(options, table[options.monitor], workload, parent)
        runs = sorted(parent.iterdir())
        scores = [score(options, options.monitor, run) for run in runs if had_its_cores(run)]
        if not scores:
            print(f"| {workload} | all {len(runs)} launches were preempted |")
            continue
        removed = [each.removed_percent for each in scores]
        print(f"| {workload} | {min(removed):.0f} to {max(removed):.0f} | {statistics.median(removed):.0f} "
              f"| {sum(each.held for each in scores)} of {len(scores)} "
              f"| {max(each.width for each in scores):.2f} | {min(each.least_net_s for each in scores):.1g} "
              f"| {', '.join(sorted({kind for each in scores for kind in each.doubts}))} |")


main()
