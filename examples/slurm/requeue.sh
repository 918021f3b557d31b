#!/bin/bash
# Runs a case for as many allocations as it takes. The arguments go to `patchflow run`:
#
#     sbatch examples/slurm/requeue.sh wake.yaml --device cuda
#
# The warning must come early enough to write one checkpoint. Slurm sends it to job steps, so
# patchflow has to start through srun.
#SBATCH --job-name=patchflow
#SBATCH --ntasks=1
#SBATCH --gres=gpu:1
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

srun patchflow run "$@"
code=$?

# 75 means "stopped with a checkpoint". A job that was cancelled is no longer running, and must not
# come back.
if ((code == 75)) && [[ $(squeue --noheader --format=%T --jobs="$SLURM_JOB_ID") == RUNNING ]]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$code"
