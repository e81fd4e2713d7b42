#!/usr/bin/env bash
#SBATCH --job-name=train
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gres=gpu:1

# Submit this with the job's Python environment active, or activate it here.
# envcheck goes inside srun, so that each node checks itself. A refusal (exit 125) ends the other nodes' tasks too.
srun --kill-on-bad-exit=1 envcheck run -- python train.py "$@"
