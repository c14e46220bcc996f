#include "backend/crash_note.h"

#include "base/memory.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT};
static struct sigaction usual_actions[COUNT_OF(crashes)];
static const char *pending;

static void explain(int signal_number) {
    (void)!write(STDERR_FILENO, pending, strlen(pending));
    raise(signal_number);
}

void crash_note_begin(const char *line) {
    pending = line;
    struct sigaction action = {.sa_handler = explain, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &action, &usual_actions[i]);
}

void crash_note_end(void) {
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &usual_actions[i], NULL);
}
