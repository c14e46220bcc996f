/* The device to pass to the finders, or -1. Give the arch and the multiprocessor count as the
 * runtime reports them. A NULL name matches any card, and the first of several is taken. */
static inline int gfxtune_device_named(const char *arch, int count, const char *name) {
    size_t length = arch ? strcspn(arch, ":") : 0;
    int found = -1;
    for (int i = 0; arch && i < GFXTUNE_DEVICE_COUNT; i++) {
        const gfxtune_device_row *row = &gfxtune_devices[i];
        if (strlen(row->arch) != length || strncmp(row->arch, arch, length) != 0 ||
            (name && strcmp(row->name, name) != 0))
            continue;
        if (row->reported_count == count)
            return i;
        if (row->cu_count == count && found < 0)
            found = i;
    }
    return found;
}

static inline int gfxtune_device(const char *arch, int count) {
    return gfxtune_device_named(arch, count, NULL);
}

static inline gfxtune_match gfxtune_match_at(const gfxtune_solution *solutions, ptrdiff_t place) {
    gfxtune_match match = {NULL, 0, 0, 0, NULL};
    if (place >= 0) {
        match.provider = gfxtune_instances[solutions[place].instance][0];
        match.instance = gfxtune_instances[solutions[place].instance][1];
        match.exact = 1;
        match.time_us = solutions[place].time_us;
        match.workspace_bytes = solutions[place].workspace_bytes;
    }
    return match;
}
