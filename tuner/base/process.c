#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

bool run_program(const char *const *command, Text *output, int *status, Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, EXIT_MACHINE, "cannot make a pipe: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t child = 0;
    int cause = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    char block[4096];
    for (ssize_t count = 0; !cause && (count = read(ends[0], block, sizeof block)) > 0;)
        text_add_bytes(output, block, (size_t)count);
    close(ends[0]);
    if (cause)
        return fail(error, EXIT_MACHINE, "cannot run %s: %s", command[0], strerror(cause));
    int ending = 0;
    waitpid(child, &ending, 0);
    *status = WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending);
    return true;
}

int core_count(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return (int)sysconf(_SC_NPROCESSORS_ONLN);
    return CPU_COUNT(&cores);
}

static volatile sig_atomic_t stopping;

static void note_stop(int signal_number) {
    (void)signal_number;
    stopping = 1;
}

void catch_stop_signals(void) {
    struct sigaction action = {.sa_handler = note_stop, .sa_flags = SA_RESTART | SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool stop_requested(void) {
    return stopping;
}
