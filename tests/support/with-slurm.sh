#!/usr/bin/env bash
# Runs a command beside a Slurm of two nodes on loopback, which it starts and stops. It needs root, and Debian's packages.
set -euo pipefail

if ! command -v slurmctld slurmd sbatch munged | wc -l | grep -qx 4; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends slurmctld slurmd slurm-client munge >/dev/null
fi

folder=$(mktemp -d)
chmod 755 "$folder"
host=$(hostname -s)
export SLURM_CONF=$folder/slurm.conf
mkdir "$folder/state" "$folder/spool" "$folder"/spool/{first,second}
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=16817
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
SlurmdSpoolDir=$folder/spool/%n
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd-%n.pid
NodeName=first NodeHostname=$host NodeAddr=127.0.0.1 Port=16818 CPUs=2 RealMemory=4000
NodeName=second NodeHostname=$host NodeAddr=127.0.0.1 Port=16819 CPUs=2 RealMemory=4000
PartitionName=main Nodes=first Default=YES State=UP
PartitionName=both Nodes=first,second State=UP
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
nodes_are_idle() { [ "$(timeout 5 sinfo --partition=both --noheader --format=%t 2>/dev/null)" = idle ]; }

mungekey --create --keyfile="$folder/munge.key"
munged --foreground --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
  --pid-file="$folder/munge.pid" --seed-file="$folder/munge.seed" >"$folder/munge.log" 2>&1 &
wait_for test -S "$folder/munge.socket"
slurmctld -D >"$folder/slurmctld.log" 2>&1 &
for node in first second; do slurmd -D -N $node >"$folder/$node.log" 2>&1 & done
wait_for nodes_are_idle

"$@"
