#include "tests/ops/loaded.h"

#include "backend/devices.h"
#include "tests/ops/formats.h"

#include <inttypes.h>

static Device device;
static Toolchain toolchain;
static Checker checker;
static Harness harness;
static Error error;

int open_cpu(void **state) {
    (void)state;
    return !(device_describe("cpu", 0, &device, &error) &&
             toolchain_open(&toolchain, &device, NULL, &error) &&
             checker_open(&checker, backend_load("cpu", &error), &device, &toolchain, &error));
}

int close_cpu(void **state) {
    (void)state;
    if (harness.checker)
        harness_close(&harness);
    checker_close(&checker);
    toolchain_close(&toolchain);
    return 0;
}

Harness *load(const char *text, gfxtune_init init) {
    if (harness.checker)
        harness_close(&harness);
    Problem problem;
    Conditions conditions = {.init = init, .seed = 7, .launches = 1, .verify = true};
    assert_succeeds(problem_parse(&problem, text, &error), &error);
    assert_succeeds(harness_open(&harness, &checker, &problem, &error), &error);
    assert_succeeds(harness_load(&harness, &conditions, &error), &error);
    return &harness;
}

int64_t field(const char *name) {
    return problem_integer(&harness.problem, name);
}

double input(const char *tensor, int64_t offset) {
    int index = 0;
    while (!equal(harness.buffers.tensors[index].name, tensor))
        index++;
    const void *data = buffers_tensor(&harness.buffers, 0, index);
    assert_in_range(offset, 0, view_span(&harness.buffers.tensors[index].view) - 1);
    switch (harness.buffers.tensors[index].dtype) {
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
    assert_in_range(index, 0, harness.buffers.first_expected[harness.buffers.tensor_count] - 1);
    double ours = ((const double *)harness.buffers.expected.memory)[index];
    bool agrees = ours == theirs || fabs(ours - theirs) <= tolerance;
    if (!agrees)
        print_error("%s: element %" PRId64 " is %.17g, not %.17g\n", problem_text(&harness.problem),
                    index, ours, theirs);
    assert_true(agrees);
}
