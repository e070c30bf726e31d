#!/bin/bash
# One part of a batch on one GPU. The arguments are those of warpix:
#
#   sbatch --array=1-8 warpix.sbatch photos/ -o web/ --shrink 2048
#
#SBATCH --job-name=warpix
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=16
#SBATCH --mem=16G
#SBATCH --requeue
#SBATCH --output=warpix-%A-%a.log
#SBATCH --open-mode=append
set -euo pipefail

parts="${SLURM_ARRAY_TASK_COUNT:?pass --array=1-N to sbatch, where N is the number of GPUs}"
if ((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1 != parts)); then
    echo "the array has gaps, which would leave inputs out; pass --array=1-$parts" >&2
    exit 2
fi
part=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))

# warpix would go by the node's free memory, not the task's. Half leaves room for the driver.
mebibytes="${SLURM_MEM_PER_NODE:-0}"
((mebibytes == 0)) || set -- --memory "$((mebibytes / 2))MiB" "$@"

# Each attempt has a report of its own, so that a requeued task keeps what the first one recorded.
exec warpix --shard "$part/$parts" --skip-existing --jobs "$SLURM_CPUS_PER_TASK" \
    --report "warpix-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID.${SLURM_RESTART_COUNT:-0}.jsonl" "$@"
