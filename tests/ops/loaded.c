#include "tests/ops/loaded.h"

#include "backend/devices.h"
#include "tests/ops/formats.h"

#include <inttypes.h>

static Device device;
static Toolchain toolchain;
static Checker checker;
static Bench bench;
static Error error;

int open_cpu(void **state) {
    (void)state;
    return !(device_describe("cpu", 0, &device, &error) &&
             toolchain_open(&toolchain, &device, NULL, &error) &&
             checker_open(&checker, backend_load("cpu", &error), &device, &toolchain, &error));
}

int close_cpu(void **state) {
    (void)state;
    if (bench.checker)
        bench_close(&bench);
    checker_close(&checker);
    toolchain_close(&toolchain);
    return 0;
}

Bench *load(const char *text, gfxtune_init init) {
    if (bench.checker)
        bench_close(&bench);
    Problem problem;
    Conditions conditions = {.init = init, .seed = 7, .launches = 1, .verify = true};
    assert_succeeds(problem_parse(&problem, text, &error), &error);
    assert_succeeds(bench_open(&bench, &checker, &problem, &error), &error);
    assert_succeeds(bench_load(&bench, &conditions, &error), &error);
    return &bench;
}

int64_t field(const char *name) {
    return problem_integer(&bench.problem, name);
}

double input(const char *tensor, int64_t offset) {
    int index = 0;
    while (!equal(bench.buffers.tensors[index].name, tensor))
        index++;
    const void *data = buffers_tensor(&bench.buffers, 0, index);
    assert_in_range(offset, 0, view_span(&bench.buffers.tensors[index].view) - 1);
    switch (bench.buffers.tensors[index].dtype) {
    case GFXTUNE_F64:
        return ((const double *)data)[offset];
    case GFXTUNE_F32:
        return ((const float *)data)[offset];
    case GFXTUNE_F16:
        return decode(f16_format, ((const uint16_t *)data)[offset]);
    case GFXTUNE_BF16:
        return decode(bf16_format, ((const uint16_t *)data)[offset]);
    case GFXTUNE_F8:
        return decode(ocp_format, ((const uint8_t *)data)[offset]);
    case GFXTUNE_I8:
        return ((const int8_t *)data)[offset];
    default:
        return ((const int32_t *)data)[offset];
    }
}

void expect_reference(int64_t index, double theirs, double tolerance) {
    assert_in_range(index, 0, bench.buffers.first_expected[bench.buffers.tensor_count] - 1);
    double ours = ((const double *)bench.buffers.expected.memory)[index];
    bool agrees = ours == theirs || fabs(ours - theirs) <= tolerance;
    if (!agrees)
        print_error("%s: element %" PRId64 " is %.17g, not %.17g\n", problem_text(&bench.problem),
                    index, ours, theirs);
    assert_true(agrees);
}
