#!/usr/bin/env bash
# Run a command against a throwaway one-node Slurm with one pretend GPU:
#
#     scripts/with-slurm.sh snakemake --profile profiles/slurm
#
# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2. The cluster lives
# in namespaces of its own, on loopback, so it meets no real one and ends with the command.
set -euo pipefail

if [[ $# -eq 0 ]]; then
    echo "usage: $0 COMMAND [ARGUMENT...]" >&2
    exit 2
fi
if [[ -z ${BLENDREC_SLURM_STATE:-} ]]; then
    state=$(mktemp -d)
    # unshare ignores gentler signals, and takes the whole cluster with it.
    trap 'jobs -p | xargs --no-run-if-empty kill -KILL 2>/dev/null || true; rm -rf "$state"' EXIT
    BLENDREC_SLURM_STATE=$state \
        unshare --net --mount --uts --pid --mount-proc --kill-child bash "$0" "$@" <&0 &
    wait $!
    exit
fi

state=$BLENDREC_SLURM_STATE
unset BLENDREC_SLURM_STATE SLURM_CONF
hostname localhost
ip link set lo up
# Slurm's name look-ups fail on a machine whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
mkdir "$state"/{etc,controller,node}
# Snakemake's job steps drop SLURM_CONF, so the config must be in its usual place.
mount --bind "$state/etc" /etc/slurm
echo "Name=gpu File=/dev/null" >/etc/slurm/gres.conf
cat >/etc/slurm/slurm.conf <<CONFIG
ClusterName=blendrec
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=${NODE_MEMORY_MB:-8000} Gres=gpu:1
PartitionName=main Nodes=ALL Default=YES State=UP
CONFIG

await() {
    while ((SECONDS < 60)); do
        if "$@" 2>/dev/null; then return; fi
        sleep 0.2
    done
    echo "Slurm did not start." >&2
    tail "$state"/*.log >&2
    exit 1
}
idle() { [[ $(sinfo --noheader --format %t) == idle ]]; }

(umask 077 && head -c 128 /dev/urandom >"$state/munge.key")
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" &>"$state/munge.log" &
await test -S "$state/munge.socket"
slurmctld -D &>"$state/controller.log" &
slurmd -D &>"$state/node.log" &
await idle
"$@"
