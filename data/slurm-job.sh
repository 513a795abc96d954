#!/bin/sh
#SBATCH --job-name=mpitare
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --exclusive
#SBATCH --time=30
#
# Measures every operation at each scale of the allocation. Submit it from a folder that all nodes
# see; arguments go to 'mpitare bench':
#
#     sbatch --nodes=8 slurm-job.sh -m trace -m mpiP=preload:/opt/mpiP/lib/libmpiP.so
#
# If the job reaches its time limit, submit it again in the same way: it goes on where it stopped.
# If MPITARE_RECORDING names a trace, that is then corrected, by one worker for each task.
set -eu

mpitare=${MPITARE:-mpitare}
results=${MPITARE_RESULTS:-mpitare-results}

# Cyclic placement puts the smallest sweep across two nodes; larger ones have neighbours as well.
export MPITARE_MPIEXEC="${MPITARE_MPIEXEC:-srun --distribution=cyclic --nodes=1-$SLURM_JOB_NUM_NODES}"

# Some versions of Slurm set SLURM_NTASKS only for --ntasks. The other is a list like "2(x3),1".
ranks=${SLURM_NTASKS:-$(echo "$SLURM_TASKS_PER_NODE" | tr , '\n' |
    awk -F '[(x)]+' '{ sum += $1 * (NF > 1 ? $2 : 1) } END { print sum }')}

status=0
"$mpitare" bench --suite full -n "2..$ranks" --time 20min --resume -o "$results" "$@" ||
    status=$?
"$mpitare" compare "$results"
"$mpitare" table "$results" --force -o "$results/table.json"
if [ -n "${MPITARE_RECORDING:-}" ]; then
    "$mpitare" correct "$MPITARE_RECORDING" --table "$results/table.json" --workers "$ranks"
fi
exit "$status"
