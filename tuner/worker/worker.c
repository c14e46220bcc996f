#include "worker/worker.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 100, CLEAN_UP_MILLISECONDS = 10000 };

// In a process group of its own, so that killing it takes its compiler too. What a kernel prints
// goes to standard error, clear of our results.
static int spawn(pid_t *pid, int socket, const Strings *kernel_folders) {
    const char **arguments = (const char **)allocate(kernel_folders->count + 3, sizeof *arguments);
    arguments[0] = "gfxtune";
    arguments[1] = WORKER_COMMAND;
    for (size_t i = 0; i < kernel_folders->count; i++)
        arguments[i + 2] = kernel_folders->items[i];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, WORKER_SOCKET);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int cause = posix_spawn(pid, "/proc/self/exe", &actions, &attributes, (char *const *)arguments,
                            environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free((void *)arguments);
    return cause;
}

bool worker_start(Worker *worker, const WorkerSetup *setup, WorkerRole role, Error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, EXIT_MACHINE, "cannot start a worker: %s", strerror(errno));
    pid_t pid = 0;
    int cause = spawn(&pid, ends[1], setup->kernel_folders);
    close(ends[1]);
    if (cause) {
        close(ends[0]);
        return fail(error, EXIT_MACHINE, "cannot start a worker: %s", strerror(cause));
    }
    *worker = (Worker){pid, ends[0], setup->cancelled};
    Greeting greeting = {.parent = getpid(), .role = role, .device = setup->device};
    COPY_STRING(greeting.library_path, setup->library_path ? setup->library_path : "");
    send(worker->socket, &greeting, sizeof greeting, MSG_NOSIGNAL);
    return true;
}

void worker_send(const Worker *worker, const Request *request) {
    send(worker->socket, request, sizeof *request, MSG_NOSIGNAL);
}

// Gives the wait status.
static int reap(Worker *worker) {
    int status = 0;
    kill(-worker->pid, SIGKILL);
    waitpid(worker->pid, &status, 0);
    close(worker->socket);
    *worker = (Worker){0};
    return status;
}

void worker_kill(Worker *worker) {
    if (worker->pid)
        reap(worker);
}

void worker_stop(Worker *worker) {
    if (!worker->pid)
        return;
    shutdown(worker->socket, SHUT_WR);
    poll(&(struct pollfd){.fd = worker->socket, .events = POLLIN}, 1, CLEAN_UP_MILLISECONDS);
    reap(worker);
}

#define KILLED_BY "the worker was killed by signal "

bool was_killed_from_outside(const char *detail) {
    return starts_with(detail, KILLED_BY) &&
           strtol(detail + strlen(KILLED_BY), NULL, 10) == SIGKILL;
}

static WorkerEvent report_death(Worker *worker, Error *error) {
    int status = reap(worker);
    if (WIFSIGNALED(status))
        error_set(error, EXIT_MACHINE, KILLED_BY "%d (%s)", WTERMSIG(status),
                  strsignal(WTERMSIG(status)));
    else
        error_set(error, EXIT_MACHINE, "the worker exited with status %d", WEXITSTATUS(status));
    return WORKER_DIED;
}

// A worker that dies with requests unread resets the socket, and Linux reports that ahead of the
// replies that it had sent.
static bool read_reply(const Worker *worker, Reply *reply) {
    ssize_t count = recv(worker->socket, reply, sizeof *reply, 0);
    if (count < 0 && errno == ECONNRESET)
        count = recv(worker->socket, reply, sizeof *reply, 0);
    return count == sizeof *reply;
}

bool fail_as_stopped(Error *error) {
    return fail(error, EXIT_STOPPED, "stopped early; the same command resumes");
}

static bool is_interrupted(const Worker *worker) {
    return stop_requested() || (worker->cancelled && *worker->cancelled);
}

// The socket does not show it while a process that the worker forked holds the other end.
static bool has_ended(const Worker *worker) {
    siginfo_t ending = {0};
    waitid(P_PID, (id_t)worker->pid, &ending, WEXITED | WNOHANG | WNOWAIT);
    return ending.si_pid != 0;
}

// A pause of our own, as when a scheduler suspends the job, is not held against the worker.
WorkerEvent worker_receive(Worker *worker, double seconds, Reply *reply) {
    struct pollfd waiting = {.fd = worker->socket, .events = POLLIN};
    for (double waited = 0; !is_interrupted(worker);) {
        double since = clock_seconds();
        if (poll(&waiting, 1, POLL_MILLISECONDS) > 0 && !stop_requested())
            return read_reply(worker, reply) ? WORKER_REPLIED : report_death(worker, &reply->error);
        if (has_ended(worker) && poll(&waiting, 1, 0) == 0)
            return report_death(worker, &reply->error);
        waited += fmin(clock_seconds() - since, 2e-3 * POLL_MILLISECONDS);
        if (waited > seconds && !stop_requested()) {
            worker_kill(worker);
            error_set(&reply->error, EXIT_MACHINE, "no answer in %.3g s", seconds);
            return WORKER_TIMED_OUT;
        }
    }
    worker_kill(worker);
    fail_as_stopped(&reply->error);
    return WORKER_INTERRUPTED;
}
