// The worker's side: answers requests until the parent hangs up.
#include "backend/devices.h"
#include "backend/runtime.h"
#include "base/clock.h"
#include "base/memory.h"
#include "harness/checks.h"
#include "harness/subject.h"
#include "worker/launch.h"

#include <fcntl.h>
#include <fenv.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    const Provider *provider;
    void *state; // NULL when it is not installed
    Text about;
    bool listed; // for the current problem
    const Instance *instances;
    const Instance **by_name; // the same, sorted; NULL until one is looked up
    size_t count;
} OpenProvider;

typedef struct {
    Greeting greeting;
    ProviderContext context;
    Toolchain toolchain;
    Checker checker;
    OpenProvider *providers;
    size_t provider_count;

    char problem_text[PROBLEM_TEXT_SIZE];
    Problem problem;
    Harness harness;
} Server;

static bool send_reply(const Reply *reply) {
    return send(WORKER_SOCKET, reply, sizeof *reply, MSG_NOSIGNAL) == sizeof *reply;
}

static bool start(Server *server, Error *error) {
    const Greeting *greeting = &server->greeting;
    server->context.device = &greeting->device;
    server->context.library_path = greeting->library_path[0] ? greeting->library_path : NULL;
    if (greeting->role == WORKER_LISTS)
        return true;
    if (greeting->role == WORKER_RUNS)
        runtime_prefer(greeting->device.backend, server->context.library_path);
    server->context.toolchain = &server->toolchain;
    if (!toolchain_open(&server->toolchain, &greeting->device, NULL, error))
        return false;
    if (greeting->role == WORKER_BUILDS)
        return true;
    const Backend *backend = server->context.backend =
        backend_load(greeting->device.backend, error);
    return backend && backend->open(greeting->device.ordinal, error);
}

static bool switch_problem(Server *server, const char *text, Error *error) {
    if (equal(server->problem_text, text))
        return true;
    harness_close(&server->harness);
    for (size_t i = 0; i < server->provider_count; i++)
        server->providers[i].listed = false;
    COPY_STRING(server->problem_text, text);
    return !text[0] || problem_parse(&server->problem, text, error);
}

static OpenProvider *open_provider(Server *server, const char *name, Error *error) {
    for (size_t i = 0; i < server->provider_count; i++)
        if (equal(server->providers[i].provider->name, name))
            return &server->providers[i];
    OpenProvider opened = {.provider = provider_find(name, error)};
    if (!opened.provider ||
        !provider_open(opened.provider, &server->context, &opened.state, &opened.about, error)) {
        text_free(&opened.about);
        return NULL;
    }
    OpenProvider *kept = APPEND(server->providers, server->provider_count);
    *kept = opened;
    return kept;
}

static OpenProvider *listed_provider(Server *server, const char *name, Error *error) {
    OpenProvider *open = open_provider(server, name, error);
    if (!open || !open->state || open->listed)
        return open;
    const Problem *problem = server->problem_text[0] ? &server->problem : NULL;
    free((void *)open->by_name);
    open->by_name = NULL;
    open->listed =
        open->provider->list(open->state, problem, &open->instances, &open->count, error);
    return open->listed ? open : NULL;
}

static int compare_names(const void *left, const void *right) {
    return strcmp((*(const Instance *const *)left)->name, (*(const Instance *const *)right)->name);
}

static const Instance *find_instance(OpenProvider *open, const char *name) {
    if (!open->by_name) {
        open->by_name = (const Instance **)allocate(open->count, sizeof(Instance *));
        for (size_t i = 0; i < open->count; i++)
            open->by_name[i] = &open->instances[i];
        qsort((void *)open->by_name, open->count, sizeof(Instance *), compare_names);
    }
    Instance wanted;
    COPY_STRING(wanted.name, name);
    const Instance *key = &wanted;
    const Instance *const *found =
        (const Instance *const *)bsearch((const void *)&key, (const void *)open->by_name,
                                         open->count, sizeof(Instance *), compare_names);
    return found ? *found : NULL;
}

static bool find_subject(Server *server, const char *provider, const char *name, Subject *subject,
                         Error *error) {
    OpenProvider *open = listed_provider(server, provider, error);
    if (!open)
        return false;
    const Instance *instance = find_instance(open, name);
    if (!instance || instance->declined[0])
        return fail(error, EXIT_MACHINE,
                    "%s no longer offers %s; did its files change during the run?", provider, name);
    *subject =
        (Subject){open->provider, open->state, (size_t)(instance - open->instances), instance};
    return true;
}

static bool describe_provider(Server *server, const Request *request, Reply *reply) {
    const OpenProvider *open = open_provider(server, request->provider, &reply->error);
    if (open) {
        reply->available = open->state != NULL;
        COPY_STRING(reply->text, text_string(&open->about));
    }
    return open != NULL;
}

static bool list_instances(Server *server, const Request *request, Error *error) {
    const OpenProvider *open = listed_provider(server, request->provider, error);
    Reply reply = {.ok = true, .more = true};
    for (size_t i = 0; open && i < open->count; i++) {
        if (open->provider->describe)
            open->provider->describe(open->state, i);
        reply.instance = open->instances[i];
        if (!server->context.toolchain) // and so no compile cache to look in
            reply.instance.needs_build = open->provider->build && !reply.instance.declined[0];
        send_reply(&reply);
    }
    return open != NULL;
}

static bool load(Server *server, const Request *request, Reply *reply) {
    const ProviderContext *context = &server->context;
    Error *error = &reply->error;
    if (!server->checker.backend && !checker_open(&server->checker, context->backend,
                                                  context->device, context->toolchain, error)) {
        checker_close(&server->checker);
        return false;
    }
    double started_at = clock_seconds();
    bool ok = (server->harness.checker ||
               harness_open(&server->harness, &server->checker, &server->problem, error)) &&
              harness_load(&server->harness, &request->conditions, error);
    reply->load_seconds = clock_seconds() - started_at;
    reply->launches = server->harness.conditions.launches;
    if (!ok)
        harness_close(&server->harness);
    return ok;
}

static bool answer_about_instance(Server *server, const Request *request, Reply *reply) {
    Error *error = &reply->error;
    Subject subject;
    if (!find_subject(server, request->provider, request->instance, &subject, error))
        return false;
    switch (request->kind) {
    case REQUEST_BUILD:
        return subject.provider->build(subject.state, subject.index, error);
    case REQUEST_PREPARE:
        return subject.provider->prepare(subject.state, subject.index, error) ||
               blame_preparing(&reply->outcome, error);
    case REQUEST_DUMP:
        return harness_dump(&server->harness, &subject, request->folder, error);
    default:
        return launch_instance(&server->harness, &subject, request, reply);
    }
}

static bool screen(Server *server, const Request *request, Reply *reply) {
    const InstanceGroup *group = &request->group;
    Subject subjects[CLOCK_COUNT];
    for (int i = 0; i < group->count; i++)
        if (!find_subject(server, request->provider, group->names[i], &subjects[i], &reply->error))
            return false;
    return harness_screen(&server->harness, subjects, group->count, &reply->screening,
                          &reply->error);
}

// The first launch is not timed: it warms the cache, and keeps the device busy while we queue.
static bool time_control(const Checker *checker, double *time_us, Error *error) {
    enum { TIMED_LAUNCHES = 3 };
    const Backend *backend = checker->backend;
    bool ok = checker_launch_control(checker, error) && backend->start_clock(0, error);
    for (int i = 0; ok && i < TIMED_LAUNCHES; i++)
        ok = checker_launch_control(checker, error);
    ok = ok && backend->stop_clock(0, error) && backend->elapsed(0, time_us, error);
    *time_us /= TIMED_LAUNCHES;
    return ok;
}

static bool answer(Server *server, const Request *request, Reply *reply) {
    if (!switch_problem(server, request->problem, &reply->error))
        return false;
    switch (request->kind) {
    case REQUEST_COMPILER:
        COPY_STRING(reply->text, server->toolchain.name);
        return true;
    case REQUEST_PROVIDER:
        return describe_provider(server, request, reply);
    case REQUEST_LIST:
        return list_instances(server, request, &reply->error);
    case REQUEST_BUILD_CHECKS: // a run can do without its ceilings, and says so itself
        ceilings_build(&server->context, &server->problem, &reply->error);
        return checker_build(&server->toolchain, &server->problem, &reply->error);
    case REQUEST_LOAD:
        return load(server, request, reply);
    case REQUEST_SCREEN:
        return screen(server, request, reply);
    case REQUEST_CEILINGS:
        return ceilings_measure(&server->context, &server->problem, request->with_memory,
                                &reply->rates, &reply->error);
    case REQUEST_CONTROL:
        return time_control(&server->checker, &reply->outcome.time_us, &reply->error);
    default:
        return answer_about_instance(server, request, reply);
    }
}

static void shut_down(Server *server) {
    harness_close(&server->harness);
    for (size_t i = 0; i < server->provider_count; i++) {
        if (server->providers[i].state)
            server->providers[i].provider->close(server->providers[i].state);
        text_free(&server->providers[i].about);
        free((void *)server->providers[i].by_name);
    }
    free(server->providers);
    checker_close(&server->checker);
    toolchain_close(&server->toolchain);
}

static pid_t parent;

// The signal also comes when only the thread that started us has ended. Our group holds any
// compiler that we are running.
static void end_if_orphaned(int signal_number) {
    (void)signal_number;
    if (getppid() != parent)
        kill(0, SIGKILL);
}

// A scheduler signals every process of a job; were a worker to die of it, an instance would be
// blamed.
static void depend_on_parent(const Greeting *greeting) {
    enum { BUILDER_NICENESS = 10 };
    parent = greeting->parent;
    sigaction(SIGRTMAX, &(struct sigaction){.sa_handler = end_if_orphaned, .sa_flags = SA_RESTART},
              NULL);
    prctl(PR_SET_PDEATHSIG, SIGRTMAX);
    end_if_orphaned(0);
    static const int ignored[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGTTOU, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        signal(ignored[i], SIG_IGN);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    fcntl(WORKER_SOCKET, F_SETFD, FD_CLOEXEC);
    // Compilers must not delay the process that feeds the device.
    if (greeting->role == WORKER_BUILDS)
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + BUILDER_NICENESS);
}

int worker_serve(const Strings *kernel_folders) {
    Server server = {.context = {.kernel_folders = kernel_folders, .lists_names_only = true}};
    if (recv(WORKER_SOCKET, &server.greeting, sizeof server.greeting, 0) != sizeof server.greeting)
        return EXIT_USAGE;
    depend_on_parent(&server.greeting);
    Error start_error = {0};
    bool started = start(&server, &start_error);
    Request request;
    pid_t self = getpid();
    while (recv(WORKER_SOCKET, &request, sizeof request, 0) == sizeof request) {
        Reply reply = {.error = start_error};
        fesetenv(FE_DFL_ENV); // loading a library may have changed it
        reply.ok = started && answer(&server, &request, &reply);
        if (getpid() != self) // a kernel has forked, and its child has returned too
            _exit(EXIT_DONE);
        send_reply(&reply);
        if (reply.outcome.tainted)
            _exit(EXIT_FOUND);
    }
    shut_down(&server);
    return EXIT_DONE;
}
