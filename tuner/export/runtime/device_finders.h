// The device to pass to the finders, or -1. Give the arch and the multiprocessor count as the
// runtime reports them. A NULL name matches any card, and the first of several is taken.
static inline int gfxtune_device_named(const char *arch, int count, const char *name) {
    return gfxtune_find_device(gfxtune_devices, GFXTUNE_DEVICE_COUNT, arch, count, name);
}

static inline int gfxtune_device(const char *arch, int count) {
    return gfxtune_device_named(arch, count, NULL);
}

// The same, but failing that the tuned device of this arch whose count is nearest. Its answers are
// then chosen for your count, and none is exact.
static inline int gfxtune_device_nearest(const char *arch, int count) {
    return gfxtune_borrow_device(gfxtune_devices, GFXTUNE_DEVICE_COUNT, arch, count, NULL);
}
