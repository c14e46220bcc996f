# shellcheck shell=bash

readings="SELECT DISTINCT clock_mhz, memory_clock_mhz, temperature_c, quote(throttling), other_users FROM tunings"

test_an_nvidia_cards_state_is_recorded_and_each_doubt_is_told_once() {
    export LD_LIBRARY_PATH=$BUILD/tests/nvml
    expect_status 0 card_state cuda 0000:3b:00.0
    expect_sql "$readings" "1410||88|'power,thermal'|2"
    expect_sql "SELECT min_clock_mhz, max_temperature_c, throttled_problems, other_users FROM runs" "1410|88|2|2"
    expect_in err "in use by other processes" "throttled by its temperature" "at its power limit"
    expect_equal "$(wc -l <err)" 3

    rm gfxtune.db
    expect_status 0 card_state cuda 0000:5e:00.0
    expect_sql "$readings" "|||NULL|"
}

# put FOLDER NAME=CONTENT...
put() {
    local folder=$GFXTUNE_SYSROOT/sys/$1 entry
    mkdir -p "$folder"
    for entry in "${@:2}"; do
        echo "${entry#*=}" >"$folder/${entry%%=*}"
    done
}

test_an_amd_cards_state_comes_from_its_drivers_files() {
    local sensors=bus/pci/devices/0001:1b:00.0/hwmon/hwmon4 kfd=class/kfd/kfd
    put $sensors freq1_input=2100000000 freq2_input=1300000000 temp2_input=61000 temp2_crit=100000 \
        temp3_input=48000 temp3_crit=105000 power1_input=400000000 power1_cap=750000000
    put $kfd/topology/nodes/1 gpu_id=111 properties=$'simd_count 4\nlocation_id 6912\ndomain 0'
    put $kfd/topology/nodes/2 gpu_id=222 properties=$'simd_count 4\nlocation_id 6912\ndomain 1'
    put $kfd/proc/10 vram_111=0 vram_222=900000000
    put $kfd/proc/11 vram_111=900000000 vram_222=0
    expect_status 0 card_state hip 0001:1b:00.0
    expect_sql "$readings" "2100|1300|61|''|0"
    expect_equal "$(cat err)" ""

    rm gfxtune.db
    put $sensors temp2_input=99000 power1_input=749000000 freq2_input=
    put $kfd/proc/12 vram_222=900000000
    expect_status 0 card_state hip 0001:1b:00.0
    expect_sql "$readings" "2100||99|'power,thermal'|1"
    expect_in err "in use by other processes"
}
