// What became of an instance on a problem. The numbers are stored; see the `statuses` table.
#ifndef GFXTUNE_DB_STATUS_H
#define GFXTUNE_DB_STATUS_H

typedef enum {
    STATUS_OK,
    STATUS_WRONG,
    STATUS_UNSUPPORTED,
    STATUS_COMPILE_ERROR,
    STATUS_CRASHED,
    STATUS_TIMEOUT,
    STATUS_NO_MEMORY,
    STATUS_COUNT
} Status;

static inline const char *status_name(Status status) {
    static const char *const names[STATUS_COUNT] = {
        "ok", "wrong", "unsupported", "compile_error", "crashed", "timeout", "no_memory"};
    return names[status];
}

#endif
