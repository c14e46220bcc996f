# shellcheck shell=bash
# shellcheck source=tests/search/staging.sh
source "$ROOT/tests/search/staging.sh"

daemons=()

stop_cluster() {
    kill "${daemons[@]}" 2>/dev/null || true
    wait
}

# The first of two ports that no socket of this machine has.
free_ports() {
    local port=$((20000 + RANDOM % 10000))
    if grep -qE ":($(printf '%04X|%04X' $port $((port + 1)))) " /proc/net/tcp; then
        free_ports
    else
        echo $port
    fi
}

write_configuration() {
    local port
    port=$(free_ports)
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthType=auth/munge
AuthInfo=socket=$1/munge.socket
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$1/state
SlurmdSpoolDir=$1/spool
SlurmctldPidFile=$1/slurmctld.pid
SlurmdPidFile=$1/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=3
PartitionName=all Nodes=node Default=YES
END
}

is_idle() {
    [[ $(sinfo --noheader --format %T 2>/dev/null) == idle ]]
}

# A cluster of one node, on loopback, with a key and a configuration of its own.
start_cluster() {
    local program cluster=$PWD/cluster
    PATH=$PATH:/usr/sbin
    for program in munged slurmctld slurmd sbatch; do
        command -v $program >/dev/null || skip "there is no $program"
    done
    export SLURM_CONF=$cluster/slurm.conf
    mkdir -p "$cluster"/{state,spool}
    write_configuration "$cluster"
    (umask 077 && head -c 128 /dev/urandom >"$cluster/munge.key")
    trap stop_cluster EXIT
    munged --foreground --force --key-file "$cluster/munge.key" --socket "$cluster/munge.socket" \
        --pid-file "$cluster/munge.pid" --seed-file "$cluster/munge.seed" &>"$cluster/munge.log" &
    daemons+=($!)
    eventually test -S "$cluster/munge.socket"
    slurmctld -D &>"$cluster/slurmctld.log" &
    daemons+=($!)
    slurmd -D -N node &>"$cluster/slurmd.log" &
    daemons+=($!)
    eventually is_idle
}

submit() {
    "$ROOT/scripts/slurm-sweep" --shards 3 --db "100% 'mine'.db" sweep.yaml "${STAGED[@]}" "$@"
}

queue_is_empty() {
    [[ ! $(squeue --noheader) ]]
}

test_a_sweep_names_the_shard_that_failed_and_resumes_it() {
    stage 1 && sweep 1 2 3 4 5 6
    start_cluster
    export GFXTUNE_DB="100% 'mine'.db"
    ACT_M=6 ACT_1=hang expect_status 0 submit --tag 'a b; c'
    eventually test -s hanging
    expect_refusal "is still working on" submit --tag 'a b; c'
    kill -KILL "$(cut -d ' ' -f 4 "/proc/$(cat hanging)/stat")"
    eventually queue_is_empty
    expect_in "$GFXTUNE_DB.shards/merge.log" "shard 0/3 failed with status 137"
    expect_equal "$(grep -c "shard ./3" "$GFXTUNE_DB.shards/merge.log")" 1
    expect_winners "1:1 2:1 3:1 4:1 5:1" "$GFXTUNE_DB"

    expect_status 0 submit --tag 'a b; c' --wait
    expect_in err "tunes 1 of 3 shards" "all 3 shards are in"
    expect_sql "SELECT count(*), count(DISTINCT problem), count(DISTINCT run_id), tag FROM results" "6|6|4|a b; c"
}

# Runs each job at once. It skips the shard $SKIPPED, and runs $BEFORE_MERGE ahead of the merge.
use_stand_in_sbatch() {
    mkdir bin
    cat >bin/sbatch <<'END'
#!/bin/bash
while [[ $1 == -* ]]; do
    case $1 in
    --array) shards=${2//,/ } && shift ;;
    --output) log=${2//%%/%} && shift ;;
    --job-name | --dependency) shift ;;
    esac
    shift
done
echo 1
[[ $shards ]] || { eval "$BEFORE_MERGE" && exec "$@" &>"$log"; }
for shard in $shards; do
    [[ $shard == "$SKIPPED" ]] || SLURM_ARRAY_TASK_ID=$shard "$@" &>/dev/null
done
exit 0
END
    printf '#!/bin/sh\n' >bin/squeue
    chmod +x bin/*
    PATH=$PWD/bin:$PATH
}

test_a_resumed_sweep_covers_what_an_imported_file_has_gained() {
    use_stand_in_sbatch
    stage 1 && sweep 1 2 3
    mv sweep.yaml imported.yaml
    echo "{problems: [{import: imported.yaml}]}" >sweep.yaml
    export GFXTUNE_DB="100% 'mine'.db"
    SKIPPED=1 expect_status 1 submit --wait
    sed -i 's/3]/3,4,5,6,7]/' imported.yaml
    BEFORE_MERGE="sed -i s/7]/7,8]/ imported.yaml" expect_status 1 submit --wait
    expect_in err "tunes 3 of 3 shards" "changed during the sweep"
    expect_status 0 submit --wait
    expect_sql "SELECT count(*), count(DISTINCT problem) FROM results" "8|8"
}

test_bad_usage_submits_nothing() {
    expect_refusal "--shards needs a number" "$ROOT/scripts/slurm-sweep" sweep.yaml
    expect_refusal "there is no workload file" "$ROOT/scripts/slurm-sweep" --shards=2
    expect_refusal "--shard cannot be given" "$ROOT/scripts/slurm-sweep" --shards 2 sweep.yaml --shard 0/2
    expect_equal "$(echo *)" "err out"
}
