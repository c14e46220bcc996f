# shellcheck shell=bash
# Which device a command takes. The runtimes see no GPU here, and $GFXTUNE_SYSROOT holds the hardware.

# add_pci_device VENDOR CLASS
add_pci_device() {
    local slot=$GFXTUNE_SYSROOT/sys/bus/pci/devices/0000:03:00.0
    mkdir -p "$slot"
    echo "$1" >"$slot/vendor"
    echo "$2" >"$slot/class"
}

test_without_a_gpu_the_cpu_is_taken_and_named() {
    add_pci_device 0x1002 0x040300 # a sound card from a maker of GPUs
    expect_status 0 gfxtune instances
    expect_in err "no GPU was found, so using the CPU"
    expect_status 0 gfxtune devices --format json
    expect_equal "$(jq -c 'map(select(.usable) | [.backend, .arch])' out)" "[[\"cpu\",\"$(uname -m)\"]]"
    expect_equal "$(jq -c 'map(select(.reason | length > 0).backend)' out)" '["hip","cuda"]'
}

test_a_gpu_whose_runtime_fails_is_an_error_and_no_fall_back() {
    sweep_of "gemm m=1 n=1 k=1" >sweep.yaml
    add_pci_device 0x10de 0x030200
    expect_status 3 gfxtune run sweep.yaml
    expect_in err "a GPU is present (PCI device 0000:03:00.0)" cuda "--backend cpu"
    expect_in err "$(gfxtune devices --format json | jq -r '.[1].reason | split(": ")[-1]')"
    [[ ! -e gfxtune.db ]] || fail "a database was made"

    rm -r "$GFXTUNE_SYSROOT/sys/bus"
    mkdir "$GFXTUNE_SYSROOT/dev"
    touch "$GFXTUNE_SYSROOT/dev/kfd"
    expect_status 3 gfxtune run sweep.yaml
    expect_in err "a GPU is present (/dev/kfd)" hip
    expect_status 0 gfxtune instances --backend cpu
    expect_not_in err "no GPU was found"
}

test_a_backend_or_device_that_was_asked_for_must_exist() {
    expect_status 3 gfxtune profile gemm m=1 n=1 k=1 --backend hip
    expect_in err "the hip backend has no device"
    expect_refusal "there is no cpu device 9" gfxtune profile gemm m=1 n=1 k=1 --devices 9
}
