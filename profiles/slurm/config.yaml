executor: slurm
jobs: 100
# The most cores that one job takes, with `threads` in config.yaml.
cores: 16
# A shared file system may show a job's files late.
latency-wait: 60
# This works on any cluster, with or without accounting.
slurm-status-command: squeue
# For rules that have no estimate of their own. Megabytes and minutes.
default-resources:
  mem_mb: "attempt * (2200 + 20 * input.size_mb)"
  runtime: "int(attempt * (15 + input.size_mb / 10))"
  # slurm_partition: NAME
  # slurm_account: NAME
