# The slurm profile, with the shards of OBC's sampler on GPUs. See docs/cluster.md.
executor: slurm

# Set these if your cluster has no defaults for you.
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition

# Add `slurm_partition: my-gpu-partition` to these if your GPUs have a partition of their own.
set-resources:
  # Of PEA's tests, only `published` uses a GPU.
  # pea_shard: {gpu: 1}
  obc_screen: {gpu: 1}
  obc_refine: {gpu: 1}

# Jobs for each sharded step, unless the study's config sets `shards`.
set-scatter:
  shard: 2
# At most this many jobs are in the queue at once. Keep it under your cluster's limit for one user.
jobs: 200

# Each retry doubles the job's memory and time.
retries: 2
local-cores: 2
# Seconds for a node's files to show on the submit host.
latency-wait: 60

# Works with or without an accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
