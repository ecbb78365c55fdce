#!/usr/bin/env bash
# Runs a command beside a one-node Slurm on loopback, which it starts and stops. It needs root, and Debian's packages.
set -euo pipefail

if ! command -v slurmctld slurmd sbatch munged | wc -l | grep -qx 4; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends slurmctld slurmd slurm-client munge >/dev/null
fi

folder=$(mktemp -d)
chmod 755 "$folder"
host=$(hostname -s)
export SLURM_CONF=$folder/slurm.conf
mkdir "$folder/state" "$folder/spool"
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
# Small, so that the tests meet the limit.
MaxArraySize=2
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000
PartitionName=main Nodes=$host Default=YES State=UP
CONF

stop() {
  timeout 10 scancel --me 2>/dev/null || true
  kill $(jobs -p) 2>/dev/null || true
  wait
  rm -rf "$folder"
}
trap stop EXIT

wait_for() {
  for _ in $(seq 150); do
    if "$@"; then return; fi
    sleep 0.2
  done
  tail "$folder"/*.log >&2
  echo "Slurm did not start" >&2
  exit 1
}
node_is_idle() { [ "$(timeout 5 sinfo --noheader --format=%t 2>/dev/null)" = idle ]; }

mungekey --create --keyfile="$folder/munge.key"
munged --foreground --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
  --pid-file="$folder/munge.pid" --seed-file="$folder/munge.seed" >"$folder/munge.log" 2>&1 &
wait_for test -S "$folder/munge.socket"
slurmctld -D >"$folder/slurmctld.log" 2>&1 &
slurmd -D >"$folder/slurmd.log" 2>&1 &
wait_for node_is_idle

"$@"
