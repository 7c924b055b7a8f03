#!/bin/bash
# sbatch slurm_job.sh CONFIG OUT.h5
# One rank for each GPU, with a binary from `make MPI=1`. If the job is requeued, or you submit it again after
# its time is up, it goes on from its checkpoint.
#SBATCH --job-name=sectorsim
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

# Where Open MPI was built for Slurm, this may also be: srun --kill-on-bad-exit sectorsim ...
exec mpirun -n "$SLURM_NTASKS" --bind-to none sectorsim run "${1:?the config}" -o "${2:?the output}" --resume
