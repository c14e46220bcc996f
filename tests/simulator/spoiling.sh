# shellcheck shell=bash
# Runs the simulator on kernels that have been spoiled on purpose.

# shellcheck source=tests/kernels/archs.sh
source "$ROOT/tests/kernels/archs.sh"

# expect_caught ARCH INSTANCE HEADER OLD NEW COMPLAINT: the instance passes on $problem, and fails
# with the complaint once the first OLD in a copy of the header is NEW.
expect_caught() {
    local arch=$1 instance=$2 header=copy/share/gfxtune/kernels/include/gfxtune/$3 text
    need_clang
    # The program finds the kernels from where it is.
    mkdir -p copy/tests copy/share/gfxtune
    cp "$BUILD/tests/simulate" copy/tests
    cp -r "$ROOT/kernels" copy/share/gfxtune
    expect_status 0 copy/tests/simulate "$arch" "$instance" 1 "${problem:?}"
    expect_in "$header" "$4"
    text=$(<"$header")
    echo "${text/"$4"/"$5"}" >"$header"
    ASAN_OPTIONS='' expect_status 1 copy/tests/simulate "$arch" "$instance" 1 "$problem"
    cat out err >both
    expect_in both "$6"
}
