# Code is watched by content, through each job's parameter. The `code` trigger goes by dates.
rerun-triggers: [mtime, params, input, software-env]
# A newer input with the same content reruns nothing, whatever its size.
max-checksum-file-size: 1000000000000
rerun-incomplete: true
keep-going: true
scheduler: greedy
