#include "harness/verify.h"

#include "base/number.h"
#include "harness/inputs.h"
#include "ops/dtype.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

_Static_assert(GFXTUNE_MOST_RANGES >= 2 * FINDINGS_COUNT, "each may have a guard at each end");

static bool poison_range(const Harness *harness, int dtype, void *start, const char *end,
                         Error *error) {
    const Dtype *type = dtype_info(dtype);
    gfxtune_check_args arguments = {.data = start,
                                    .count = (end - (char *)start) / type->bytes,
                                    .element_bytes = type->bytes,
                                    .poison = type->poison};
    return checker_launch(harness->checker, CHECK_FILL_POISON, &arguments, error);
}

bool poison_outputs(const Harness *harness, int set, Error *error) {
    const Buffers *buffers = &harness->buffers;
    char *base = buffers_set(buffers, set);
    for (int i = 0; i < buffers->tensor_count; i++)
        if (buffers->tensors[i].role == TENSOR_OUTPUT &&
            !poison_range(harness, buffers->tensors[i].dtype, base + buffers->regions[i],
                          base + buffers->regions[i + 1], error))
            return false;
    return true;
}

bool poison_workspace(const Harness *harness, int64_t bytes, Error *error) {
    char *workspace = buffers_workspace(&harness->buffers);
    return poison_range(harness, GFXTUNE_F32, workspace - GUARD_BYTES,
                        workspace + round_up(bytes, 4) + GUARD_BYTES, error);
}

// Launches what needs a tensor's shape, and collects the rest for one survey.
typedef struct {
    const Harness *harness;
    int set;
    gfxtune_findings *findings; // on the device
    gfxtune_survey_args survey;
} Scan;

static Scan start_scan(const Harness *harness, int set, int launch) {
    return (Scan){harness, set, harness->checker->findings[launch]};
}

static void add_guard(Scan *scan, int findings, int dtype, const char *start, const char *end) {
    const Dtype *type = dtype_info(dtype);
    scan->survey.ranges[scan->survey.count++] = (gfxtune_range){
        start, (end - start) / type->bytes, type->bytes, type->poison, &scan->findings[findings]};
}

static bool scan_output(Scan *scan, int index, Error *error) {
    const Buffers *buffers = &scan->harness->buffers;
    const Tensor *tensor = &buffers->tensors[index];
    gfxtune_view merged = view_merged(&tensor->view);
    gfxtune_check_args arguments = tensor_arguments(buffers, scan->set, index, &merged);
    arguments.expected = (const double *)buffers->expected.memory + buffers->first_expected[index];
    arguments.allowed = (const float *)buffers->allowed.memory + buffers->first_expected[index];
    arguments.findings = &scan->findings[index];
    char *base = buffers_set(buffers, scan->set), *data = arguments.data;
    bool has_padding = view_span(&merged) > arguments.count;
    add_guard(scan, index, tensor->dtype, base + buffers->regions[index], data);
    add_guard(scan, index, tensor->dtype, has_padding ? data : data + tensor_bytes(tensor),
              base + buffers->regions[index + 1]);
    const Checker *checker = scan->harness->checker;
    return (scan->harness->conditions.init != GFXTUNE_INIT_EDGE ||
            checker_launch(checker, CHECK_COUNT_TIES, &arguments, error)) &&
           checker_launch(checker, CHECK_COMPARE_OUTPUT, &arguments, error);
}

static bool scan_outputs(Scan *scan, int64_t workspace_bytes, Error *error) {
    const Buffers *buffers = &scan->harness->buffers;
    char *start = buffers_workspace(buffers), *end = start + round_up(workspace_bytes, 4);
    add_guard(scan, WORKSPACE_FINDINGS, GFXTUNE_F32, start - GUARD_BYTES, start);
    add_guard(scan, WORKSPACE_FINDINGS, GFXTUNE_F32, end, end + GUARD_BYTES);
    bool ok = true;
    for (int i = 0; ok && i < buffers->tensor_count; i++)
        ok = buffers->tensors[i].role != TENSOR_OUTPUT || scan_output(scan, i, error);
    return ok;
}

// A dense input is summed in runs, with its guards.
static bool scan_input(Scan *scan, int index, Error *error) {
    const Buffers *buffers = &scan->harness->buffers;
    gfxtune_view stored = view_stored(&buffers->tensors[index].view, NULL);
    gfxtune_check_args arguments = tensor_arguments(buffers, scan->set, index, &stored);
    arguments.findings = &scan->findings[index];
    if (view_span(&stored) / 4 > arguments.count && dtype_info((int)arguments.dtype)->bits >= 8 &&
        !buffers->tensors[index].packed_bytes)
        return checker_launch(scan->harness->checker, CHECK_CHECKSUM, &arguments, error);
    scan->survey.ranges[scan->survey.count++] = (gfxtune_range){
        .data = buffers_set(buffers, scan->set) + buffers->regions[index],
        .count = (buffers->regions[index + 1] - buffers->regions[index]) / GFXTUNE_RUN_BYTES,
        .element_bytes = GFXTUNE_RUN_BYTES,
        .findings = arguments.findings};
    return true;
}

static bool scan_inputs(Scan *scan, Error *error) {
    const Buffers *buffers = &scan->harness->buffers;
    bool ok = true;
    for (int i = 0; ok && i < buffers->tensor_count; i++)
        ok = !tensor_is_input(&buffers->tensors[i]) || scan_input(scan, i, error);
    return ok;
}

// Gives the findings of this scan and of all before it.
static bool finish_scan(const Scan *scan, Findings *findings, Error *error) {
    const Checker *checker = scan->harness->checker;
    return checker_launch_survey(checker, &scan->survey, error) &&
           checker->backend->read(
               findings, checker->findings,
               (char *)(scan->findings + FINDINGS_COUNT) - (char *)checker->findings, error);
}

bool clear_findings(const Harness *harness, int launches, Error *error) {
    return harness->checker->backend->fill(harness->checker->findings, 0,
                                           (launches + 1) * (int64_t)sizeof(Findings), error);
}

bool record_checksums(Harness *harness, Error *error) {
    Findings findings;
    Scan scan = start_scan(harness, 0, 0);
    if (!clear_findings(harness, 0, error) || !scan_inputs(&scan, error) ||
        !finish_scan(&scan, &findings, error))
        return false;
    for (int i = 0; i < MAX_TENSORS; i++)
        harness->checksums[i] = findings[i].checksum;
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

// Counts the wrong elements, and names the first.
static void add_wrong_count(Text *detail, const Harness *harness, int index,
                            const gfxtune_findings *found) {
    static const char *const inputs[] = {"integers", "decimals", "ones", "edge values"};
    const Tensor *tensor = &harness->buffers.tensors[index];
    text_printf(detail, "on %s, %" PRIu64 " of %" PRId64 " elements differ; %s",
                inputs[harness->conditions.init], found->wrong_count, view_count(&tensor->view),
                tensor->name);
    add_position(detail, tensor, (int64_t)~found->first_wrong);
}

// Says what the first wrong element holds, which only the latest launch's output can tell.
static bool add_wrong_value(const Harness *harness, int set, int index,
                            const gfxtune_findings *found, Text *detail, Error *error) {
    const Buffers *buffers = &harness->buffers;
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
    int digits = tensor->dtype == GFXTUNE_F64 ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG;
    if (bits == type->poison)
        text_add(detail, " was not written");
    else
        text_printf(detail, " is %.*g, not %.*g (within %.3g)", digits,
                    dtype_value(tensor->dtype, harness->checker->device->arch, &bits), digits,
                    expected, fabsf(allowed));
    return true;
}

static bool describe_strays(const Harness *harness, int set, const Findings findings,
                            Text *detail) {
    const Buffers *buffers = &harness->buffers;
    for (int i = 0; i < buffers->tensor_count; i++) {
        const Tensor *tensor = &buffers->tensors[i];
        // In a padded output the scan for strays has counted the wrong elements as well.
        if (findings[i].stray_count && !findings[i].wrong_count) {
            int64_t bytes =
                (int64_t)(~findings[i].first_stray - (uintptr_t)buffers_tensor(buffers, set, i));
            text_printf(detail, "wrote outside %s, first at offset %" PRId64, tensor->name,
                        bytes / dtype_info(tensor->dtype)->bytes);
            return true;
        }
    }
    if (findings[WORKSPACE_FINDINGS].stray_count)
        text_add(detail, "wrote outside its workspace");
    return findings[WORKSPACE_FINDINGS].stray_count > 0;
}

// Where a sum may be inexact, either neighbour of a tie passes. Noise picks them at random, while a
// wrong rounding rule misses all the ties of a class. It must also be exact where sums are 0.
static void describe_ties(const Findings findings, Text *detail) {
    enum { LEAST_MISSED = 16, MISSES_PER_HIT = 32 };
    for (int i = 0; i < MAX_TENSORS; i++) {
        const gfxtune_ties *ties = &findings[i].ties;
        uint64_t met = 0, missed = 0;
        bool by_rule = false;
        for (int kind = 0; kind < GFXTUNE_TIE_CLASSES; kind++) {
            met += ties->met[kind];
            missed += ties->missed[kind];
            by_rule |=
                ties->missed[kind] >= LEAST_MISSED &&
                ties->missed[kind] >= MISSES_PER_HIT * (ties->met[kind] - ties->missed[kind]);
        }
        if (by_rule && ties->noisy_zeros == 0)
            text_printf(detail,
                        "on edge values, %" PRIu64 " of %" PRIu64 " ties are not rounded to even",
                        missed, met);
    }
}

static bool describe_changed_input(const Harness *harness, const Findings findings, Text *detail) {
    for (int i = 0; i < harness->buffers.tensor_count; i++) {
        const Tensor *tensor = &harness->buffers.tensors[i];
        if (tensor_is_input(tensor) && findings[i].checksum != harness->checksums[i]) {
            text_printf(detail, "wrote to its input %s", tensor->name);
            return true;
        }
    }
    return false;
}

// -1 if none has a wrong element.
static int first_wrong_tensor(const Findings findings) {
    for (int i = 0; i < MAX_TENSORS; i++)
        if (findings[i].wrong_count)
            return i;
    return -1;
}

static double largest_error(const Findings findings) {
    double largest = 0;
    for (int i = 0; i < MAX_TENSORS; i++) {
        double own = 0;
        memcpy(&own, &findings[i].largest_error, sizeof own);
        largest = fmax(largest, own);
    }
    return largest;
}

// Frees the detail.
static void fail_if_described(Outcome *outcome, Text *detail) {
    if (detail->length && outcome->status == STATUS_OK) {
        outcome->status = STATUS_WRONG;
        COPY_STRING(outcome->detail, text_string(detail));
    }
    text_free(detail);
}

// Keeps a fault that the outcome has already. `is_latest` says that the output is still there.
static bool judge_launch(const Harness *harness, int set, const Findings findings, bool is_latest,
                         Outcome *outcome, Error *error) {
    Text detail = {0}, stray = {0};
    int wrong = first_wrong_tensor(findings);
    bool ok = true;
    if (wrong >= 0) {
        add_wrong_count(&detail, harness, wrong, &findings[wrong]);
        ok = !is_latest || add_wrong_value(harness, set, wrong, &findings[wrong], &detail, error);
    } else {
        describe_ties(findings, &detail);
    }
    outcome->tainted |= describe_strays(harness, set, findings, &stray);
    fail_if_described(outcome, &detail);
    fail_if_described(outcome, &stray);
    return ok;
}

static void judge_inputs(const Harness *harness, const Findings findings, Outcome *outcome) {
    Text detail = {0};
    outcome->tainted |= describe_changed_input(harness, findings, &detail);
    fail_if_described(outcome, &detail);
}

bool verify_set(const Harness *harness, int set, int64_t workspace_bytes, Outcome *outcome,
                Error *error) {
    Findings findings;
    Scan scan = start_scan(harness, set, 0);
    if (!clear_findings(harness, 0, error) || !scan_inputs(&scan, error) ||
        !scan_outputs(&scan, workspace_bytes, error) || !finish_scan(&scan, &findings, error) ||
        !judge_launch(harness, set, findings, true, outcome, error))
        return false;
    judge_inputs(harness, findings, outcome);
    outcome->max_error = largest_error(findings);
    return true;
}

bool scan_launch(const Harness *harness, int launch, int64_t workspace_bytes, Error *error) {
    Scan scan = start_scan(harness, 0, launch);
    return scan_outputs(&scan, workspace_bytes, error) &&
           checker_launch_survey(harness->checker, &scan.survey, error);
}

bool judge_launches(const Harness *harness, Screening *screening, Error *error) {
    Findings findings[CLOCK_COUNT + 1];
    Scan scan = start_scan(harness, 0, screening->count);
    if (!scan_inputs(&scan, error) || !finish_scan(&scan, findings, error))
        return false;
    Outcome *fault = &screening->fault;
    judge_inputs(harness, findings[screening->count], fault);
    screening->suspect = -1;
    for (int i = 0; i < screening->count; i++) {
        if (fault->status == STATUS_OK)
            screening->suspect = i;
        if (!judge_launch(harness, 0, findings[i], false, fault, error))
            return false;
        screening->max_errors[i] = largest_error(findings[i]);
    }
    return true;
}
