#!/bin/bash
# Runs a case once for each value of one key. Task N takes value N, counted from 0, writes to
# NAME-N.out, and requeues itself as requeue.sh does:
#
#     sbatch --array=0-2 examples/slurm/array.sh wake.yaml fluid.viscosity 1e-3 5e-4 2e-4
#
# Submitting it again costs nothing for the tasks that are done, and continues the others.
#SBATCH --job-name=patchflow
#SBATCH --ntasks=1
#SBATCH --gres=gpu:1
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

case_file=$1 key=$2 values=("${@:3}")
index=${SLURM_ARRAY_TASK_ID:?submit this script with --array}
value=${values[index]:?there are fewer values than tasks}
name=$(basename "${case_file%.*}")

srun patchflow run "$case_file" --device "${DEVICE:-cuda}" --set "$key=$value" --out "$name-$index.out"
code=$?

# One task's SLURM_JOB_ID is that of the whole array, so it cannot name the task.
task=${SLURM_ARRAY_JOB_ID}_$index
if ((code == 75)) && [[ $(squeue --noheader --format=%T --jobs="$task") == RUNNING ]]; then
    scontrol requeue "$task"
fi
exit "$code"
