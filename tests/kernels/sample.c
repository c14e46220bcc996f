#include "sample.h"

#include "backend/arch.h"
#include "base/memory.h"
#include "base/random.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { HASH_COUNT = 1 << 22 };

static uint64_t hash(uint64_t state, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        state = state * 131 + (unsigned char)text[i];
    return random_next(&state);
}

static uint64_t hash_word(uint64_t state, const char *word) {
    return hash(state, word, strcspn(word, "."));
}

bool sample_device(const char *arch, Device *device, Error *error) {
    const char *cu_count = getenv("SIMULATE_CUS");
    bool ok = arch_device(arch, device, error);
    if (ok && cu_count)
        device->cu_count = (int)strtol(cu_count, NULL, 10);
    return ok;
}

bool sample_open(Sample *sample, ProviderContext context, const char *globs, const char *count,
                 Error *error) {
    static Strings folders;
    const char *folder = getenv("SAMPLE_KERNELS");
    if (folder)
        strings_add(&folders, folder);
    context.kernel_folders = &folders;
    bool unlimited = equal(count, "all") || equal(count, "pairs");
    *sample = (Sample){.subject.provider = provider_find(folder ? "user" : "gfxtune", error),
                       .wanted = unlimited ? SIZE_MAX : strtoul(count, NULL, 10),
                       .stops_when_covered = equal(count, "pairs"),
                       .seed = hash_word(0, context.device->arch),
                       .covered = allocate(HASH_COUNT, sizeof(bool))};
    strings_add_split(&sample->globs, globs, ',');
    if (sample->wanted == 0)
        return fail(error, EXIT_USAGE, "COUNT is a number above 0, pairs or all, not '%s'", count);
    Text about = {0};
    bool ok = sample->subject.provider->open(&context, &sample->subject.state, &about, error);
    text_free(&about);
    return ok;
}

// Counts the pairs in `family.A1.B2...` that are not yet covered.
static int new_pairs(const Sample *sample, const char *name, bool cover) {
    int count = 0;
    uint64_t family = hash_word(0, name);
    for (const char *one = strchr(name, '.'); one; one = strchr(one + 1, '.')) {
        uint64_t first = hash_word(family, one + 1);
        for (const char *other = one; other; other = strchr(other + 1, '.')) {
            bool *covered = &sample->covered[hash_word(first, other + 1) % HASH_COUNT];
            count += !*covered;
            *covered |= cover;
        }
    }
    return count;
}

static void choose_in_family(Sample *sample, size_t *members, size_t count) {
    for (size_t taken = 0; count && taken < sample->wanted; taken++) {
        size_t best = 0, start = random_next(&sample->seed) % count;
        int most = -1;
        for (size_t i = 0; i < count; i++) {
            size_t member = (start + i) % count;
            int gain = new_pairs(sample, sample->instances[members[member]].name, false);
            best = gain > most ? member : best;
            most = gain > most ? gain : most;
        }
        if (most == 0 && taken && sample->stops_when_covered)
            return;
        new_pairs(sample, sample->instances[members[best]].name, true);
        *APPEND(sample->chosen, sample->chosen_count) = members[best];
        members[best] = members[--count];
    }
}

bool sample_choose(Sample *sample, const char *problem, Error *error) {
    const Subject *subject = &sample->subject;
    size_t count = 0, member_count = 0;
    const char *at = strchr(problem, '@');
    if (!problem_parse(&sample->problem, at ? at + 1 : problem, error) ||
        !subject->provider->list(subject->state, &sample->problem, &sample->instances, &count,
                                 error))
        return false;
    sample->seed = hash(sample->seed, problem, strlen(problem));
    sample->chosen_count = 0;
    size_t *members = allocate(count, sizeof *members);
    char *own_glob = at ? formatted("%.*s", (int)(at - problem), problem) : duplicate("*");
    for (size_t i = 0; i < count; i++) {
        const Instance *instance = &sample->instances[i];
        if (!instance->declined[0] && fnmatch(own_glob, instance->name, 0) == 0 &&
            strings_match_glob(&sample->globs, instance->name))
            members[member_count++] = i;
        if (i + 1 == count || hash_word(0, instance->name) != hash_word(0, instance[1].name)) {
            choose_in_family(sample, members, member_count);
            member_count = 0;
        }
    }
    free(own_glob);
    free(members);
    return sample->chosen_count || fail(error, EXIT_FOUND, "no instance takes %s", problem);
}

const Subject *sample_subject(Sample *sample, size_t i) {
    sample->subject.index = sample->chosen[i];
    sample->subject.instance = &sample->instances[sample->chosen[i]];
    return &sample->subject;
}
