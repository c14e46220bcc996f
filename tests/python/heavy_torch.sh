# shellcheck shell=bash
# The PyTorch package: exported, installed by pip, and used. The kernels are real, and their times
# are made up, so that the tests decide where the vendor wins.
# shellcheck source=tests/export/asking.sh
source "$ROOT/tests/export/asking.sh"

need_python() {
    [[ ${GFXTUNE_TEST_PYTHON:-} ]] || skip "GFXTUNE_TEST_PYTHON names no Python with PyTorch"
    export PYTHONDONTWRITEBYTECODE=1 PIP_DISABLE_PIP_VERSION_CHECK=1
}

test_models_keep_their_answers() {
    need_python
    grep -v '^#' "$ROOT/tests/python/torch_problems.txt" |
        if [[ ${GFXTUNE_TEST_THOROUGH:-} ]]; then sed 's/^+//'; else grep -v '^+'; fi | invent_on_this_processor
    expect_refusal 'a PyTorch package is a folder' gfxtune export --format torch
    gfxtune export --format torch --prefix mine -o 'a package'
    "$GFXTUNE_TEST_PYTHON" -m pip install --quiet --no-index --no-compile --target installed './a package'
    rm -r 'a package'
    TORCHINDUCTOR_CACHE_DIR=$PWD/inductor PYTHONPATH=installed "$GFXTUNE_TEST_PYTHON" -m unittest discover \
        --start-directory "$ROOT/tests/python" --pattern 'torch_*.py'
}

# build_for BACKEND ARCH: against this PyTorch, with stand-ins for the GPU library that it lacks.
build_for() {
    need_python
    local torch
    FOR_BUNDLE=1 invent gfxtune.db "$2" 100 Card night "$ROOT/tests/export/gpu_family" <<<'gemm m=64 n=48 k=16'
    gfxtune export --format torch -o package
    torch=$("$GFXTUNE_TEST_PYTHON" -c 'import importlib.util as u; print(u.find_spec("torch").submodule_search_locations[0])')
    mkdir -p site/torch/lib
    touch site/torch/__init__.py
    ln -s "$torch/include" site/torch
    ln -s "$torch/lib/libtorch_cpu.so" site/torch/lib
    local builder=(env CFLAGS=-O0 CXXFLAGS=-O0 PYTHONPATH=site:package "$GFXTUNE_TEST_PYTHON" -c 'import build_wheel; print(build_wheel.build_wheel("."))')
    expect_status 1 "${builder[@]}"
    expect_in err "The table is for $1, and the PyTorch in"
    cc -shared -xc - -o "site/torch/lib/libtorch_$1.so" <<<'void aoti_torch_get_current_cuda_stream(void) {}'
    expect_status 0 "${builder[@]}"
    "$GFXTUNE_TEST_PYTHON" -m zipfile -e "$(cat out)" wheel
    readelf --dynamic wheel/gfxtune_torch/library.so >needed
}

test_it_builds_for_cuda() {
    [[ -f $BUILD/lib/gfxtune/nvrtc.so ]] || skip "built without nvrtc"
    local headers
    headers=$(sed -n 's/^CUDA_INCLUDE_DIR:PATH=//p' "$BUILD/CMakeCache.txt")
    [[ -f $headers/../lib64/stubs/libcuda.so ]] || skip "the CUDA toolkit has no stub of the driver"
    CUDA_HOME=$headers/.. build_for cuda sm_90
    expect_in needed libtorch_cuda.so libcuda.so.1
}

test_it_builds_for_rocm() {
    [[ -f $BUILD/lib/gfxtune/hip.so ]] || skip "built without hip"
    ROCM_PATH=$(sed -n 's/^HIP_INCLUDE_DIR:PATH=//p' "$BUILD/CMakeCache.txt")/.. build_for hip gfx90a
    expect_in needed libtorch_hip.so libamdhip64.so
}
