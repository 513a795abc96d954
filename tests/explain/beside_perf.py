#!/usr/bin/env python3
"""The three dearest functions by perf and by explain, in one run under both.

beside_perf.py MPITARE 'MPIEXEC -n 2' PROGRAM [ARGUMENT]...
"""
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    mpitare, launcher, *program = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        data, recording = f"{folder}/perf.data", f"{folder}/recording"
        output("perf", "record", "-q", "-F", "499", "-o", data, "--", *shlex.split(launcher),
               mpitare, "record", "-m", "trace+hotspots", "-o", recording, "--", *program)
        report = output("perf", "report", "-q", "-i", data, "--no-demangle", "--sort", "dso,symbol",
                        "--comms", os.path.basename(program[0])[:15], "--percentage", "relative")
        explained = json.loads(output(mpitare, "explain", recording, "--quick", "--format", "json"))
    ours = {hotspot["symbol"]: hotspot for hotspot in reversed(explained["hotspots"])}
    print(f"{explained['samples']} samples in {explained['net_s']:.1f} s; first by explain:",
          ", ".join(hotspot["name"] for hotspot in explained["hotspots"][:3]))
    # perf also counts the polling inside MPI calls, which explain shows as waits.
    rows = re.findall(r"([\d.]+)% +(?!libmpi|libuc[pst]|libopen-pal)\S+ +\[\.\] (\S+)", report)
    for share, symbol in rows[:3]:
        hotspot = ours.get(symbol, {"name": symbol, "share_percent": 0})
        print(f"{hotspot['name']:48} perf {float(share):4.1f}%  "
              f"explain {hotspot['share_percent']:4.1f}%")


main()
