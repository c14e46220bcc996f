#include "triton/python.h"

#include "base/files.h"
#include "compiler/failure.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PYTHON_SOCKET = 3, SIGNALLED = 128, LOG_SHOWN = 900 };

// With -c, the working folder would come first in the search for modules.
static const char bootstrap[] =
    "import sys; sys.path[0] = sys.argv[1]; from gfxtune_triton.serve import main; main()";

static struct {
    pid_t pid;
    FILE *replies;
    int log; // what it has printed during this request. Triton's failures are pages long.
} python;

static const char *python_program(void) {
    const char *chosen = getenv("GFXTUNE_PYTHON");
    return chosen && chosen[0] ? chosen : "python3";
}

static int spawn(int socket) {
    char *folder = installed_path("lib/gfxtune");
    const char *command[] = {python_program(), "-B", "-c", bootstrap, folder, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, python.log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, python.log, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, PYTHON_SOCKET);
    int cause =
        posix_spawnp(&python.pid, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    free(folder);
    return cause;
}

// Gives its exit status, or 128 plus the signal that ended it. It ends when we hang up.
static int stop(void) {
    int ending = 0;
    fclose(python.replies);
    python.replies = NULL;
    waitpid(python.pid, &ending, 0);
    return WIFEXITED(ending) ? WEXITSTATUS(ending) : SIGNALLED + WTERMSIG(ending);
}

static void stop_if_started(void) {
    if (python.replies)
        stop();
}

static bool start(Error *error) {
    int ends[2];
    if (!python.log) {
        python.log = memfd_create("python", MFD_CLOEXEC);
        atexit(stop_if_started);
    }
    if (python.log < 0 || fcntl(python.log, F_SETFL, O_APPEND) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, EXIT_MACHINE, "cannot start Python: %s", strerror(errno));
    int cause = spawn(ends[1]);
    close(ends[1]);
    if (!cause) {
        python.replies = fdopen(ends[0], "r");
        return true;
    }
    close(ends[0]);
    return fail(error, EXIT_MACHINE,
                "Triton needs Python, and %s cannot be run: %s; set GFXTUNE_PYTHON to a Python "
                "that has Triton",
                python_program(), strerror(cause));
}

static void append_log(Error *error) {
    char log[LOG_SHOWN + 1] = "";
    if (pread(python.log, log, LOG_SHOWN, 0) > 0)
        error_append(error, "\n%s", log);
}

// Triton's compiler aborts on some kernels. The next request starts another Python.
static void report_death(bool was_compiling, Error *error) {
    int status = stop();
    fail_to_compile("", status, error);
    snprintf(error->text, sizeof error->text, "%s ended with status %d", python_program(), status);
    if (!was_compiling)
        error->status = EXIT_MACHINE;
    append_log(error);
}

static json_t *exchange(const json_t *request) {
    char *line = json_dumps(request, JSON_COMPACT);
    size_t length = strlen(line), capacity = 0;
    line[length++] = '\n';
    bool sent = send(fileno(python.replies), line, length, MSG_NOSIGNAL) == (ssize_t)length;
    free(line);
    line = NULL;
    bool answered = sent && getline(&line, &capacity, python.replies) > 0;
    json_t *reply = answered ? json_loads(line, 0, NULL) : NULL;
    free(line);
    return reply;
}

json_t *python_ask(const json_t *request, Error *error) {
    if (!python.replies && !start(error))
        return NULL;
    json_t *reply = ftruncate(python.log, 0) == 0 ? exchange(request) : NULL;
    if (!reply) {
        report_death(equal(json_string_value(json_object_get(request, "do")), "build"), error);
        return NULL;
    }
    const char *message = NULL;
    int status = 0;
    if (json_unpack(reply, "{s:s, s:i}", "error", &message, "status", &status) != 0)
        return reply;
    error_set(error, (ExitStatus)status, "%s", message);
    if (status == EXIT_FOUND)
        append_log(error);
    json_decref(reply);
    return NULL;
}
