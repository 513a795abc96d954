"""agreement.py MPITARE EXPERIMENT...: how far Score-P's profile and trace of one run differ."""

import json
import subprocess
import sys
from collections import defaultdict

Sums = dict[tuple[str, str], list[float]]


def read(mpitare: str, path: str) -> tuple[float, Sums]:
    """The run's length, and the visits and seconds of each MPI function and region."""
    command = [mpitare, "show", path, "--format", "json"]
    shown = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    sums: Sums = defaultdict(lambda: [0, 0.0])
    rows = [(("MPI", row["function"]), row["calls"], row["gross_s"]) for row in shown["rows"]]
    rows += [(("region", row["name"]), row["visits"], row["gross_s"]) for row in shown["regions"]]
    for key, visits, seconds in rows:
        sums[key][0] += visits
        sums[key][1] += seconds
    return shown["gross_s"], sums


def main() -> None:
    mpitare, *experiments = sys.argv[1:]
    for folder in experiments:
        profile_s, profile = read(mpitare, folder + "/profile.cubex")
        trace_s, trace = read(mpitare, folder + "/traces.otf2")
        keys = sorted(set(profile) | set(trace))
        unequal = [key for key in keys if profile[key][0] != trace[key][0]]
        apart = sorted((abs(profile[key][1] / (trace[key][1] or 1e-9) - 1), key) for key in keys)
        print(f"{folder}: {len(keys)} functions, {sum(row[0] for row in trace.values()):,} visits")
        print(f"  visits differ for {len(unequal)}: {[name for _, name in unequal]}")
        for share, key in apart[:-4:-1]:
            print(f"  {key[1]}: {profile[key][1]:.6g} and {trace[key][1]:.6g} s, {share:.4%} apart")
        print(f"  the run: {profile_s:.6g} and {trace_s:.6g} s")


if __name__ == "__main__":
    main()
