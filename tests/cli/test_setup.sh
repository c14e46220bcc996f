# shellcheck shell=bash
# scripts/setup on a made-up machine: its PATH holds only stand-ins, which log how they were called.

stand_in() {
    printf '#!%s\n%s\n' "$BASH" "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# machine_lacking PACKAGE...
machine_lacking() {
    local program
    mkdir bin
    ln -s "$BASH" "$(command -v env)" bin/
    touch calls
    stand_in dpkg-query "[[ ' $* ' == *\" \${!#} \"* ]] || echo installed"
    stand_in apt-cache 'echo offered'
    stand_in sudo '"$@"'
    for program in apt-get service systemctl update-rc.d; do
        stand_in "$program" "echo $program \"\$*\" >>calls"
    done
}

setup() {
    PATH=$PWD/bin "$ROOT/scripts/setup" "$@"
}

test_a_complete_machine_is_left_alone() {
    machine_lacking
    setup test lint
    expect_equal "$(cat calls)" ""
}

test_only_what_the_purpose_needs_is_installed() {
    machine_lacking libyaml-dev libcmocka-dev slurmd
    setup build
    expect_equal "$(sed -n 's/.*--no-install-recommends //p' calls)" libyaml-dev
    expect_refusal usage: setup tset
}

test_new_daemons_end_stopped_and_disabled_and_old_ones_are_kept() {
    machine_lacking slurmctld slurmd slurm-client
    setup test
    expect_in calls "recommends slurmctld slurmd slurm-client" \
        "service slurmctld stop" "systemctl disable slurmctld" \
        "service slurmd stop" "systemctl disable slurmd"
    expect_not_in calls munge
}

test_daemons_are_retired_without_systemd_and_after_a_failed_installation() {
    machine_lacking munge
    rm bin/systemctl
    stand_in apt-get 'exit 100'
    expect_status 100 setup test
    expect_in calls "service munge stop" "update-rc.d munge disable"
}

test_a_cluster_keeps_its_own_slurm() {
    machine_lacking slurmctld slurmd slurm-client munge
    stand_in sbatch true
    setup test
    expect_equal "$(cat calls)" ""
}
