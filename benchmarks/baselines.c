#include "baselines.h"

#include "base/number.h"
#include "compiler/source.h"
#include "ops/call.h"

#include <stdlib.h>

enum { THREADS = 256, RUN = 8 };

static const char epilogue_source[] =
    "using namespace gfxtune;\n"
    "GFXTUNE_KERNEL __launch_bounds__(256) void kernel(gfxtune_args p) {\n"
    "    int64_t row = blockIdx.y, column = (blockIdx.x * 256 + threadIdx.x) * 8;\n"
    "    if (column >= p.n)\n"
    "        return;\n"
    "    OutputSink sink{p, 0};\n"
    "    gfxtune_place place = gfxtune_place_of(&p, 0, row, column);\n"
    "    auto extra = sink.fetch_at<8, true, ZERO>(place, 8);\n"
    "    auto product = load_pack<8>(p.out + place.out, 8, true);\n"
    "    Pack<gfxtune_sum, 8> sums;\n"
    "    for (int i = 0; i < 8; i++)\n"
    "        sums.at[i] = gfxtune_load(product.at, i, GFXTUNE_OUT);\n"
    "    store_pack(p.out + place.out, sink.results(sums, extra), 8, true);\n"
    "}\n";

static struct {
    const Harness *harness;
    Instance instance;
    int largest; // the tensor that is copied from
} copying;

static struct {
    const Harness *harness;
    Subject product;
    Instance instance;
    Call call;
    void *kernel;
} unfused;

static bool nothing_to_prepare(void *state, size_t index, Error *error) {
    (void)state, (void)index, (void)error;
    return true;
}

static bool enqueue_copy(void *state, size_t index, void *const *tensors, void *workspace,
                         Error *error) {
    (void)state, (void)index;
    return copying.harness->checker->backend->copy(workspace, tensors[copying.largest],
                                                   copying.instance.workspace_bytes, error);
}

Subject baseline_copy(const Harness *harness) {
    static const Provider provider = {.prepare = nothing_to_prepare, .enqueue = enqueue_copy};
    const Tensor *tensors = harness->buffers.tensors;
    int64_t bytes = 0;
    copying.largest = 0;
    for (int i = 0; i < harness->buffers.tensor_count; i++) {
        int64_t own = tensors[i].role == TENSOR_UNUSED ? 0 : tensor_bytes(&tensors[i]);
        bytes += own;
        if (own > tensor_bytes(&tensors[copying.largest]))
            copying.largest = i;
    }
    copying.harness = harness;
    copying.instance.workspace_bytes = smaller(bytes / 2, tensor_bytes(&tensors[copying.largest]));
    return (Subject){.provider = &provider, .instance = &copying.instance};
}

static bool enqueue_unfused(void *state, size_t index, void *const *tensors, void *workspace,
                            Error *error) {
    (void)state, (void)index;
    const Subject *product = &unfused.product;
    const Problem *problem = &unfused.harness->problem;
    LaunchShape shape = {{(unsigned)ceil_div(problem_integer(problem, "n"), (int64_t)THREADS * RUN),
                          (unsigned)problem_integer(problem, "m"), 1},
                         {THREADS, 1, 1}};
    call_bind(&unfused.call, tensors, workspace);
    return product->provider->enqueue(product->state, product->index, tensors, workspace, error) &&
           unfused.harness->checker->backend->launch(unfused.kernel, &shape, unfused.call.values,
                                                     sizeof unfused.call.values, error);
}

static bool load_epilogue(const Harness *harness, Error *error) {
    const Checker *checker = harness->checker;
    char *path = built_in_kernel_path("include/gfxtune/gpu/sinks.h");
    Text source = {0}, macros = {0};
    void *module = NULL;
    problem_macros(&harness->problem, &macros);
    bool ok = source_flatten(path, &source, error);
    text_add(&source, epilogue_source);
    Unit unit = {source.data, digest_start(), macros.data};
    digest_add(&unit.source_digest, unit.source);
    ok = ok && toolchain_load(checker->toolchain, &unit, checker->backend, &module, error) &&
         checker->backend->find_kernel(module, "kernel", 0, &unfused.kernel, error);
    text_free(&macros);
    text_free(&source);
    free(path);
    return ok;
}

bool baseline_unfused(const Harness *harness, const Subject *product, Subject *subject,
                      Error *error) {
    static const Provider provider = {.prepare = nothing_to_prepare, .enqueue = enqueue_unfused};
    unfused.harness = harness;
    unfused.product = *product;
    unfused.instance = *product->instance;
    call_init(&unfused.call, &harness->problem);
    *subject = (Subject){.provider = &provider, .instance = &unfused.instance};
    return (problem_integer(&harness->problem, "n") % RUN == 0 ||
            fail(error, EXIT_USAGE, "the unfused epilogue needs n to be a multiple of %d", RUN)) &&
           load_epilogue(harness, error);
}
