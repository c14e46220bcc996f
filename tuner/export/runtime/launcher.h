typedef struct {
    int loaded;
    gfxtune_module module;
    int found[GFXTUNE_LAUNCHES]; // a source leaves out the kernels that its plans never launch
    gfxtune_kernel kernels[GFXTUNE_LAUNCHES];
} gfxtune_program;

enum { GFXTUNE_INSTANCE_COUNT = sizeof gfxtune_instances / sizeof gfxtune_instances[0] };

enum { GFXTUNE_MEASURE, GFXTUNE_PREPARE, GFXTUNE_SUM_SLOTS };
static const char *const gfxtune_helper_entries[] = {"measure", "prepare", "sum_slots", NULL};

struct gfxtune_bundle {
    gfxtune_context context;
    int device;
    gfxtune_program programs[GFXTUNE_INSTANCE_COUNT], helpers;
};

const char *gfxtune_status_text(gfxtune_status status) {
    static const char *const texts[] = {
        "done",
        "the device is absent, or the bundle was not tuned for its kind",
        "no instance in the bundle takes this problem with these pointers and this workspace",
        "a pointer that the problem needs is NULL",
        "the runtime refused to load or launch a kernel",
        "the workspace is missing, too small, or not aligned to 16 bytes",
        "activations cannot be quantized with these sizes, types and scales",
        "the two products make no expert layer: their sizes, rows, weights or types do not fit",
    };
    return (size_t)status < sizeof texts / sizeof texts[0] ? texts[status] : "no such status";
}

static int gfxtune_match_card(const gfxtune_card *card, int flags) {
    const char *name = GFXTUNE_NEEDS_SAME_NAME || flags & GFXTUNE_SAME_NAME ? card->name : NULL;
    int device = gfxtune_device_named(card->arch, card->count, card->name);
    if (device < 0)
        device = gfxtune_device_named(card->arch, card->count, name);
    if (device < 0 && flags & GFXTUNE_NEAREST_CUS)
        device = gfxtune_borrow_device(gfxtune_devices, GFXTUNE_DEVICE_COUNT, card->arch,
                                       card->count, name);
    return device;
}

static int gfxtune_load_program(gfxtune_program *program, const gfxtune_code *code,
                                const char *const *entries, int row) {
    program->loaded = gfxtune_load(code, &program->module);
    for (int i = 0; program->loaded && i < GFXTUNE_LAUNCHES && entries[i]; i++)
        program->found[i] = gfxtune_resolve(program->module, entries[i],
                                            gfxtune_devices[row].traits[GFXTUNE_SHARED_LIMIT],
                                            &program->kernels[i]);
    return program->loaded;
}

static int gfxtune_load_programs(gfxtune_bundle *bundle) {
    int row = bundle->device % GFXTUNE_BORROWED;
    for (int i = 0; i < GFXTUNE_INSTANCE_COUNT; i++)
        if (gfxtune_instances[i].device == row &&
            !gfxtune_load_program(&bundle->programs[i], &gfxtune_codes[i],
                                  gfxtune_instances[i].family->entries, row))
            return 0;
    return !gfxtune_helper_codes[row].size ||
           gfxtune_load_program(&bundle->helpers, &gfxtune_helper_codes[row],
                                gfxtune_helper_entries, row);
}

gfxtune_status gfxtune_bundle_open(gfxtune_bundle **opened, int ordinal, int flags) {
    gfxtune_card card;
    gfxtune_context context, previous;
    if (!opened)
        return GFXTUNE_NULL_POINTER;
    *opened = NULL;
    if (!gfxtune_attach(&context, ordinal, &card))
        return GFXTUNE_NO_DEVICE;
    int device = gfxtune_match_card(&card, flags);
    gfxtune_bundle *bundle = device < 0 ? NULL : (gfxtune_bundle *)calloc(1, sizeof *bundle);
    if (!bundle) {
        gfxtune_detach(context);
        return device < 0 ? GFXTUNE_NO_DEVICE : GFXTUNE_RUNTIME_FAILED;
    }
    bundle->context = context;
    bundle->device = device;
    if (gfxtune_enter(context, &previous)) {
        *opened = gfxtune_load_programs(bundle) ? bundle : NULL;
        gfxtune_leave(context, previous);
    }
    if (!*opened)
        gfxtune_bundle_close(bundle);
    return *opened ? GFXTUNE_OK : GFXTUNE_RUNTIME_FAILED;
}

void gfxtune_bundle_close(gfxtune_bundle *bundle) {
    gfxtune_context previous;
    if (!bundle)
        return;
    if (gfxtune_enter(bundle->context, &previous)) {
        for (int i = 0; i < GFXTUNE_INSTANCE_COUNT; i++)
            if (bundle->programs[i].loaded)
                gfxtune_unload(bundle->programs[i].module);
        if (bundle->helpers.loaded)
            gfxtune_unload(bundle->helpers.module);
        gfxtune_leave(bundle->context, previous);
    }
    gfxtune_detach(bundle->context);
    free(bundle);
}

int gfxtune_bundle_device(const gfxtune_bundle *bundle) {
    return bundle ? bundle->device : -1;
}

// Where each of a kernel's arguments comes from.
typedef struct {
    enum {
        GFXTUNE_FROM_TENSOR,
        GFXTUNE_FROM_WORKSPACE,
        GFXTUNE_FROM_SLOT,
        GFXTUNE_FROM_DERIVED
    } from;
    int index;
} gfxtune_source;

typedef struct {
    const gfxtune_table *table;
    const gfxtune_source *sources;
    int source_count;
    const void *const *tensors;
    int tensor_count;
    void *out; // stands in for a tensor that is not used
    void *workspace;
    size_t workspace_bytes;
    void *stream;
} gfxtune_call;

// The problem's alignment, or the pointers' if that is less.
static inline int64_t gfxtune_alignment(const gfxtune_call *call, int64_t promised) {
    if (promised < 0 || promised > 256 || promised & (promised - 1))
        return promised; // for the rules to refuse
    uint64_t bits = promised ? (uint64_t)promised : 16;
    for (int i = 0; i < call->tensor_count; i++)
        bits |= (uintptr_t)call->tensors[i];
    return (int64_t)(bits & (0 - bits));
}

static int gfxtune_fill_arguments(const gfxtune_call *call, const gfxtune_scope *s,
                                  const gfxtune_plan *plan, gfxtune_arguments *arguments) {
    int64_t *words = arguments->words + plan->map_count * GFXTUNE_MAP_WORDS;
    for (int i = 0; i < call->source_count; i++) {
        int index = call->sources[i].index;
        if (call->sources[i].from == GFXTUNE_FROM_TENSOR)
            words[i] = (intptr_t)(call->tensors[index] ? call->tensors[index] : call->out);
        else if (call->sources[i].from == GFXTUNE_FROM_WORKSPACE)
            words[i] = (intptr_t)call->workspace;
        else
            words[i] = (call->sources[i].from == GFXTUNE_FROM_SLOT ? s->slots : s->derived)[index];
    }
    for (int i = 0; i < plan->map_count; i++) {
        const gfxtune_map *map = &plan->maps[i];
        if (map->argument < 0)
            continue;
        const void *memory = map->workspace_offset < 0
                                 ? (const char *)(intptr_t)words[map->argument]
                                 : (const char *)call->workspace + map->workspace_offset;
        if (!gfxtune_encode(arguments->words + i * GFXTUNE_MAP_WORDS, memory, map))
            return 0;
    }
    return 1;
}

// For a kernel that adds to its output in place. `words` is the operation's struct.
static int gfxtune_start_output(const gfxtune_output *output, const int64_t *words, void *stream) {
    int ok = 1;
    for (int64_t i = 0; ok && i < gfxtune_run_count(output); i++) {
        int64_t at = gfxtune_run_offset(output, i);
        char *out = (char *)(intptr_t)words[output->out] + at;
        if (output->c < 0)
            ok = gfxtune_clear(out, output->run, stream);
#ifdef GFXTUNE_COPIES_C
        else if (words[output->c] != words[output->out])
            ok = gfxtune_copy(out, (const char *)(intptr_t)words[output->c] + at, output->run,
                              stream);
#endif
    }
    return ok;
}

// A launch with `arguments` gets those, and any other the operation's struct.
static int gfxtune_start_launch(gfxtune_kernel kernel, const gfxtune_plan *plan, int index,
                                gfxtune_arguments *arguments, void *stream) {
    gfxtune_arguments own;
    int count = 0;
    for (int i = 0; i < plan->passed_count; i++) {
        const gfxtune_passed *passed = &plan->passed[i];
        if (passed->launch == index)
            own.words[count++] =
                passed->word + (passed->source < 0 ? 0 : arguments->words[passed->source]);
    }
    return gfxtune_start(kernel, &plan->launches[index], count ? &own : arguments, stream);
}

static int gfxtune_enqueue(const gfxtune_program *program, const gfxtune_call *call,
                           const gfxtune_scope *s, const gfxtune_plan *plan) {
    gfxtune_arguments arguments __attribute__((aligned(128))) = {{0}};
    int ok =
        gfxtune_fill_arguments(call, s, plan, &arguments) &&
        (!plan->clear_bytes || gfxtune_clear(call->workspace, plan->clear_bytes, call->stream)) &&
        gfxtune_start_output(&plan->output, arguments.words + plan->map_count * GFXTUNE_MAP_WORDS,
                             call->stream);
    for (int i = 0; ok && i < plan->launch_count; i++) {
        int entry = plan->launches[i].entry;
        ok = program->found[entry] &&
             gfxtune_start_launch(program->kernels[entry], plan, i, &arguments, call->stream);
    }
    return ok;
}

// The scope holds the problem.
static gfxtune_status gfxtune_run(const gfxtune_bundle *bundle, const gfxtune_call *call,
                                  gfxtune_scope *s) {
    int usable = call->workspace && (uintptr_t)call->workspace % 16 == 0;
    int64_t room = call->workspace_bytes > INT64_MAX ? INT64_MAX : (int64_t)call->workspace_bytes;
    int64_t work[GFXTUNE_FEATURES];
    gfxtune_plan plan;
    gfxtune_solution solution = gfxtune_solve(call->table, s, usable ? room : 0);
    if (solution.instance < 0 ||
        (solution.key_length && !gfxtune_find_variant(call->table, s, work)))
        return GFXTUNE_NO_INSTANCE;
    const gfxtune_instance *instance = &gfxtune_instances[solution.instance];
    if (!gfxtune_make_plan(instance, s, &plan))
        return GFXTUNE_NO_INSTANCE;
    for (int i = 0; i < call->tensor_count; i++)
        if (instance->operands >> i & 1 && !call->tensors[i])
            return GFXTUNE_NULL_POINTER;
    gfxtune_context previous;
    if (!gfxtune_enter(bundle->context, &previous))
        return GFXTUNE_RUNTIME_FAILED;
    int ok = gfxtune_enqueue(&bundle->programs[solution.instance], call, s, &plan);
    gfxtune_leave(bundle->context, previous);
    return ok ? GFXTUNE_OK : GFXTUNE_RUNTIME_FAILED;
}
