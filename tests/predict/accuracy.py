"""Compares `mpitare predict` with the overhead of real runs. docs/figures.md has its output.

Run it in the build folder, after `make tests/bin/span.la`. Each case is a twin workload, or a
program as NAME=COMMAND. Foreign tools run alone, with no gauge. Launches are kept in --folder, and
a second run adds to them.

Measure the table between the rounds, with `--bytes 8,32k --ops probe,comm_rank,pack,pingpong,
pingpong_irecv,sendrecv,exchange,testall,requests,exchange_persistent,requests_persistent,barrier,
bcast,reduce,allreduce,type_create,op_create,put,get`.
"""
import argparse
import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Optional

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--table", type=Path, required=True)
parser.add_argument("--folder", type=Path, required=True)
parser.add_argument("-m", dest="monitors", action="append", required=True, help="a name in the table")
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--mpiexec", default="mpiexec -bind-to core -n 2")
parser.add_argument("--input", action="append", default=[], help="a file that a program reads")
parser.add_argument("cases", nargs="+")
options = parser.parse_args()
build = Path.cwd()
mpitare = str(build / "mpitare")
table = {entry["monitor"]: entry for entry in json.loads(options.table.read_text())["monitors"]}


def launch(command: list[str], monitor: str = "", recording: Optional[Path] = None) -> dict[str, float]:
    """One run in a scratch folder: its overhead or its time, and the bytes that it left."""
    entry = table.get(monitor, {"spec": ""})
    variables = dict(line.split("=", 1) for line in entry.get("env", []))
    preload = [str(build / "tests/bin/.libs/span.so")]
    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        scratch = Path(name)
        output = scratch / "output"
        if recording or (monitor and not entry["spec"].startswith("preload:")):
            output = recording or output
            prefix = [mpitare, "record", "-m", entry["spec"] or "trace", "-o", str(output.resolve()), "--"]
        else:
            preload += entry["spec"].split(":")[1:]
            prefix = ["env", "LD_PRELOAD=" + ":".join(preload)]
        for path in options.input:
            shutil.copy(path, scratch)
        subprocess.run(shlex.split(options.mpiexec) + prefix + command, cwd=scratch, timeout=60,
                       env={**os.environ, **variables}, check=True, capture_output=True)
        result: dict[str, float] = {
            "bytes": sum(path.stat().st_size for path in scratch.glob("*/**/*") if path.is_file())}
        if (scratch / "truth.json").exists():
            truth = json.loads((scratch / "truth.json").read_text())
            return {**result, "steps": truth["steps"], "seconds": truth["monitored_s"] - truth["bare_s"]}
        if output.exists():
            return {**result, "steps": 1, "seconds": run_json("show", output)["gross_s"]}
        times = [int(word) for word in (scratch / "span.txt").read_text().split()]
        # From the last return: a tool's start-up can hold one rank in MPI_Init, and is told apart.
        return {**result, "steps": 1, "seconds": (max(times[1::2]) - max(times[::2])) * 1e-9,
                "start_skew_s": (max(times[::2]) - min(times[::2])) * 1e-9}


def run_json(*words: object) -> Any:
    return json.loads(subprocess.run([mpitare, *map(str, words), "--format", "json"], check=True,
                                     stdout=subprocess.PIPE).stdout)


def measure(name: str, command: list[str], twin: bool) -> dict[str, Any]:
    path = options.folder / f"{name}.json"
    data: dict[str, Any]
    if path.exists():
        data = json.loads(path.read_text())
    else:
        data = {"recorded": launch(command, recording=options.folder / name), "rounds": []}
    for _ in range(options.rounds):
        arms = options.monitors + ([] if twin else [""])
        data["rounds"].append({arm: launch(command, arm) for arm in random.sample(arms, len(arms))})
    path.write_text(json.dumps(data))
    return data


def compare(name: str, data: dict[str, Any]) -> None:
    """A twin's launches differ in their steps, so all are scaled to the recording's."""
    steps = data["recorded"]["steps"]
    rows = run_json("predict", options.folder / name, "--table", options.table)["monitors"]
    for row in (row for row in rows if row["monitor"] in options.monitors):
        runs = [(each[row["monitor"]], each.get("", {"seconds": 0})) for each in data["rounds"]]
        times = [(run["seconds"] - bare["seconds"]) * steps / run["steps"] for run, bare in runs]
        size = statistics.median(run["bytes"] * steps / run["steps"] for run, _ in runs)
        # Not the mean: a launch that loses a core to another process takes several times as long.
        median = statistics.median(times)
        quartiles = statistics.quantiles(times, n=4, method="inclusive")
        print(f"| {name} | {row['monitor']} | {1e3 * median:.1f} ({1e3 * quartiles[0]:.1f} to "
              f"{1e3 * quartiles[2]:.1f}) "
              f"| {1e3 * row['overhead_s']:.1f} ({1e3 * row['overhead_low_s']:.1f} to "
              f"{1e3 * row['overhead_high_s']:.1f}) | {row['overhead_s'] / median - 1:+.0%} | "
              + (f"{row['trace_bytes'] / size - 1:+.0%} |" if row["trace_bytes"] and size else "|"))


options.folder.mkdir(exist_ok=True)
print("| case | monitor | measured, ms (quartiles) | predicted, ms | error | trace size error |")
print("| --- | --- | --- | --- | --- | --- |")
for case in options.cases:
    name, _, program = case.partition("=")
    twin = [str(build / "mpitare-workload"), "--milliseconds", "40", name, "truth.json"]
    compare(name, measure(name, shlex.split(program) or twin, not program))
