"""Checks `correct` on Score-P's traces of instrumented programs. docs/figures.md has its output.

Run it in the build folder, after `make tests/bin/span.la`. Each round launches the program's
objects linked with no tool, whose hooks are libc's empty ones, and then those linked with Score-P.
The truth is the mean of the first. Launches are kept in --folder, and a second run adds to them.
"""
import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path

BUILD = Path.cwd()
TRACING = {"SCOREP_ENABLE_TRACING": "true", "SCOREP_ENABLE_PROFILING": "false",
           "SCOREP_EXPERIMENT_DIRECTORY": "trace", "SCOREP_TOTAL_MEMORY": "400M"}


def launch(options: argparse.Namespace, words: list[str], folder: Path) -> None:
    subprocess.run([*shlex.split(options.mpiexec), *words, *options.arguments], cwd=folder,
                   env={**os.environ, **TRACING}, timeout=60, check=True, capture_output=True)


def bare_s(folder: Path) -> float:
    times = [int(word) for word in (folder / "span.txt").read_text().split()]
    return (max(times) - min(times)) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("-m", dest="monitor", required=True, help="Score-P's tracer in the table")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--mpiexec", default="mpiexec -bind-to core -n 2")
    parser.add_argument("--launch-only", action="store_true")
    parser.add_argument("bare", type=Path)
    parser.add_argument("traced", type=Path)
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for _ in range(options.rounds):
        folder = Path(tempfile.mkdtemp(dir=options.folder))
        launch(options, ["env", f"LD_PRELOAD={BUILD}/tests/bin/.libs/span.so",
                         str(options.bare.resolve())], folder)
        launch(options, [str(options.traced.resolve())], folder)
    if options.launch_only:
        return
    folders = sorted(options.folder.iterdir(), key=os.path.getmtime)
    results = [json.loads(subprocess.run(
        [BUILD / "mpitare", "correct", folder / "trace", "--table", options.table, "--monitor",
         options.monitor, "--format", "json"], check=True, stdout=subprocess.PIPE).stdout)
        for folder in folders]
    for folder, result in zip(folders, results):
        print(f"bare {bare_s(folder):.3f}  gross {result['gross_s']:.3f}  net {result['net_s']:.3f} "
              f"({result['net_low_s']:.3f} to {result['net_high_s']:.3f})")
    bare = statistics.mean(map(bare_s, folders))
    gross, tare = (statistics.mean(result[key] for result in results) for key in ("gross_s", "tare_s"))
    overheads = [result["gross_s"] - bare_s(folder) for folder, result in zip(folders, results)]
    error = statistics.stdev(each - result["tare_s"] for each, result in zip(overheads, results))
    held = sum(result["net_low_s"] <= bare <= result["net_high_s"] for result in results)
    print(f"means: bare {bare:.3f} s, gross {gross:.3f} s, {100 * tare / (gross - bare):.0f}% removed "
          f"(standard error {100 * error / len(results) ** 0.5 / (gross - bare):.0f}); "
          f"the interval held the bare time in {held} of {len(results)}")


main()
