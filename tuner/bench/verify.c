#include "bench/verify.h"

#include "base/number.h"
#include "bench/inputs.h"
#include "ops/dtype.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

_Static_assert(GFXTUNE_MOST_RANGES >= 2 * FINDINGS_COUNT, "each may have a guard at each end");

static bool poison_range(const Bench *bench, int dtype, void *start, const char *end,
                         Error *error) {
    const Dtype *type = dtype_info(dtype);
    gfxtune_check_args arguments = {.data = start,
                                    .count = (end - (char *)start) / type->bytes,
                                    .element_bytes = type->bytes,
                                    .poison = type->poison};
    return checker_launch(bench->checker, CHECK_FILL_POISON, &arguments, error);
}

bool poison_outputs(const Bench *bench, int set, Error *error) {
    const Buffers *buffers = &bench->buffers;
    char *base = buffers_set(buffers, set);
    for (int i = 0; i < buffers->tensor_count; i++)
        if (buffers->tensors[i].role == TENSOR_OUTPUT &&
            !poison_range(bench, buffers->tensors[i].dtype, base + buffers->regions[i],
                          base + buffers->regions[i + 1], error))
            return false;
    return true;
}

bool poison_workspace(const Bench *bench, int64_t bytes, Error *error) {
    char *workspace = buffers_workspace(&bench->buffers);
    return poison_range(bench, GFXTUNE_F32, workspace - GUARD_BYTES,
                        workspace + round_up(bytes, 4) + GUARD_BYTES, error);
}

static void add_guard(const Bench *bench, gfxtune_survey_args *survey, int findings, int dtype,
                      const char *start, const char *end) {
    const Dtype *type = dtype_info(dtype);
    survey->ranges[survey->count++] =
        (gfxtune_range){start, (end - start) / type->bytes, type->bytes, type->poison,
                        &bench->checker->findings[findings]};
}

static void add_workspace_guards(const Bench *bench, gfxtune_survey_args *survey, int64_t bytes) {
    char *start = buffers_workspace(&bench->buffers), *end = start + round_up(bytes, 4);
    add_guard(bench, survey, WORKSPACE_FINDINGS, GFXTUNE_F32, start - GUARD_BYTES, start);
    add_guard(bench, survey, WORKSPACE_FINDINGS, GFXTUNE_F32, end, end + GUARD_BYTES);
}

// Each scan launches what needs the tensor's shape, and leaves the rest to the survey.
static bool scan_output(const Bench *bench, int set, int index, gfxtune_survey_args *survey,
                        Error *error) {
    const Buffers *buffers = &bench->buffers;
    const Tensor *tensor = &buffers->tensors[index];
    gfxtune_view merged = view_merged(&tensor->view);
    gfxtune_check_args arguments = tensor_arguments(bench->checker, buffers, set, index, &merged);
    arguments.expected = (const double *)buffers->expected.memory + buffers->first_expected[index];
    arguments.allowed = (const float *)buffers->allowed.memory + buffers->first_expected[index];
    char *base = buffers_set(buffers, set), *data = arguments.data;
    bool has_padding = view_span(&merged) > arguments.count;
    add_guard(bench, survey, index, tensor->dtype, base + buffers->regions[index], data);
    add_guard(bench, survey, index, tensor->dtype, has_padding ? data : data + tensor_bytes(tensor),
              base + buffers->regions[index + 1]);
    return checker_launch(bench->checker, CHECK_COMPARE_OUTPUT, &arguments, error);
}

// A dense input is summed in runs, with its guards.
static bool scan_input(const Bench *bench, int set, int index, gfxtune_survey_args *survey,
                       Error *error) {
    const Buffers *buffers = &bench->buffers;
    gfxtune_view stored = view_stored(&buffers->tensors[index].view, NULL);
    gfxtune_check_args arguments = tensor_arguments(bench->checker, buffers, set, index, &stored);
    if (view_span(&stored) / 4 > arguments.count)
        return checker_launch(bench->checker, CHECK_CHECKSUM, &arguments, error);
    survey->ranges[survey->count++] = (gfxtune_range){
        .data = buffers_set(buffers, set) + buffers->regions[index],
        .count = (buffers->regions[index + 1] - buffers->regions[index]) / GFXTUNE_RUN_BYTES,
        .element_bytes = GFXTUNE_RUN_BYTES,
        .findings = arguments.findings};
    return true;
}

static bool scan_inputs(const Bench *bench, int set, gfxtune_survey_args *survey, Error *error) {
    bool ok = bench->checker->backend->fill(bench->checker->findings, 0,
                                            FINDINGS_COUNT * sizeof(gfxtune_findings), error);
    for (int i = 0; ok && i < bench->buffers.tensor_count; i++)
        ok = !tensor_is_input(&bench->buffers.tensors[i]) ||
             scan_input(bench, set, i, survey, error);
    return ok;
}

static bool finish_survey(const Bench *bench, const gfxtune_survey_args *survey,
                          gfxtune_findings *findings, Error *error) {
    return checker_launch_survey(bench->checker, survey, error) &&
           bench->checker->backend->read(findings, bench->checker->findings,
                                         FINDINGS_COUNT * sizeof *findings, error);
}

bool record_checksums(Bench *bench, Error *error) {
    gfxtune_findings findings[FINDINGS_COUNT];
    gfxtune_survey_args survey = {0};
    if (!scan_inputs(bench, 0, &survey, error) || !finish_survey(bench, &survey, findings, error))
        return false;
    for (int i = 0; i < MAX_TENSORS; i++)
        bench->checksums[i] = findings[i].checksum;
    return true;
}

static void add_position(Text *text, const Tensor *tensor, int64_t index) {
    const gfxtune_view *view = &tensor->view;
    int64_t inner = view_count(view);
    const char *separator = "[";
    for (int axis = 0; axis < view->rank; axis++) {
        inner /= view->extents[axis];
        if (axis == 0 && tensor->batched && view->extents[0] == 1)
            continue;
        text_printf(text, "%s%" PRId64, separator, index / inner % view->extents[axis]);
        separator = ", ";
    }
    text_add(text, "]");
}

static bool describe_wrong(const Bench *bench, int set, int index, const gfxtune_findings *found,
                           Text *detail, Error *error) {
    static const char *const inputs[] = {"integers", "decimals", "ones"};
    const Buffers *buffers = &bench->buffers;
    const Tensor *tensor = &buffers->tensors[index];
    const Dtype *type = dtype_info(tensor->dtype);
    int64_t element = (int64_t)~found->first_wrong,
            place = buffers->first_expected[index] + element;
    uint64_t bits = 0;
    double expected = 0;
    float allowed = 0;
    const Backend *backend = buffers->backend;
    if (!backend->read(&bits,
                       buffers_tensor(buffers, set, index) +
                           view_offset(&tensor->view, element) * type->bytes,
                       type->bytes, error) ||
        !backend->read(&expected, (const double *)buffers->expected.memory + place, sizeof expected,
                       error) ||
        !backend->read(&allowed, (const float *)buffers->allowed.memory + place, sizeof allowed,
                       error))
        return false;
    text_printf(detail, "on %s, %" PRIu64 " of %" PRId64 " elements differ; %s",
                inputs[bench->conditions.init], found->wrong_count, view_count(&tensor->view),
                tensor->name);
    add_position(detail, tensor, element);
    if (bits == type->poison)
        text_add(detail, " was not written");
    else
        text_printf(detail, " is %.9g, not %.9g (within %.3g)",
                    dtype_value(tensor->dtype, bench->checker->device->arch, &bits), expected,
                    allowed);
    return true;
}

// Notes a write to memory that is not the instance's.
static bool describe_trespass(const Bench *bench, int set, const gfxtune_findings *findings,
                              Text *detail) {
    const Buffers *buffers = &bench->buffers;
    for (int i = 0; i < buffers->tensor_count; i++) {
        const Tensor *tensor = &buffers->tensors[i];
        if (findings[i].stray_count) {
            int64_t bytes =
                (int64_t)(~findings[i].first_stray - (uintptr_t)buffers_tensor(buffers, set, i));
            text_printf(detail, "wrote outside %s, first at offset %" PRId64, tensor->name,
                        bytes / dtype_info(tensor->dtype)->bytes);
            return true;
        }
        if (tensor_is_input(tensor) && findings[i].checksum != bench->checksums[i]) {
            text_printf(detail, "wrote to its input %s", tensor->name);
            return true;
        }
    }
    if (findings[WORKSPACE_FINDINGS].stray_count)
        text_add(detail, "wrote outside its workspace");
    return findings[WORKSPACE_FINDINGS].stray_count > 0;
}

bool verify_set(const Bench *bench, int set, int64_t workspace_bytes, Outcome *outcome,
                Error *error) {
    const Buffers *buffers = &bench->buffers;
    gfxtune_findings findings[FINDINGS_COUNT];
    gfxtune_survey_args survey = {0};
    add_workspace_guards(bench, &survey, workspace_bytes);
    bool ok = scan_inputs(bench, set, &survey, error);
    for (int i = 0; ok && i < buffers->tensor_count; i++)
        ok =
            buffers->tensors[i].role != TENSOR_OUTPUT || scan_output(bench, set, i, &survey, error);
    if (!ok || !finish_survey(bench, &survey, findings, error))
        return false;

    Text detail = {0};
    outcome->max_error = 0;
    for (int i = 0; ok && i < buffers->tensor_count; i++) {
        double largest = 0;
        memcpy(&largest, &findings[i].largest_error, sizeof largest);
        outcome->max_error = fmax(outcome->max_error, largest);
        if (findings[i].wrong_count && !detail.length)
            ok = describe_wrong(bench, set, i, &findings[i], &detail, error);
        // In a padded output the scan for strays has counted the wrong elements as well.
        if (findings[i].wrong_count)
            findings[i].stray_count = 0;
    }
    Text trespass = {0};
    outcome->tainted = describe_trespass(bench, set, findings, &trespass);
    if (detail.length || trespass.length) {
        outcome->status = STATUS_WRONG;
        COPY_STRING(outcome->detail, text_string(detail.length ? &detail : &trespass));
    }
    text_free(&trespass);
    text_free(&detail);
    return ok;
}
