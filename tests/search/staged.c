// A correct GEMM that takes 100, 400 or 1600 us for ID 1, 2 or 3, and then does what the variable
// ACT_<ID> says. With ACT_M set, it acts only on problems with that m.
#include <gfxtune/kernel.h>

#include <fcntl.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static const char *act_for(int64_t m) {
    char name[16];
    snprintf(name, sizeof name, "ACT_%d", ID);
    const char *act = getenv(name), *only = getenv("ACT_M");
    return act && (!only || strtol(only, NULL, 10) == m) ? act : "";
}

// False if it was there already.
static int create_flag(const char *name) {
    FILE *flag = fopen(name, "wx");
    if (flag) {
        fprintf(flag, "%d\n", getpid());
        fclose(flag);
    }
    return flag != NULL;
}

// Leaves the answer right, and the process changed.
static void make_a_mess(const char *act) {
    if (!strcmp(act, "round_down"))
        fesetround(FE_DOWNWARD);
    if (!strcmp(act, "round_down_in_threads")) {
#pragma omp parallel
        fesetround(FE_DOWNWARD);
        fesetround(FE_TONEAREST);
    }
    if (!strcmp(act, "leak_file"))
        open("/dev/null", O_RDONLY);
    if (!strcmp(act, "change_folder") && chdir("/") != 0)
        abort();
    if (!strcmp(act, "lower_limit"))
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, 1});
    if (!strcmp(act, "fork_and_return"))
        fork();
    if (!strcmp(act, "fork_and_fault") && fork() == 0)
        for (;;)
            pause();
    if (!strcmp(act, "fork_and_fault"))
        raise(SIGSEGV);
}

static void misbehave(const char *act, const gfxtune_gemm_args *p) {
    static int calls;
    calls++;
    if (!strcmp(act, "exit") || (!strcmp(act, "exit_later") && calls == 6))
        _exit(0);
    if (!strcmp(act, "fault"))
        raise(SIGSEGV);
    if (!strcmp(act, "wrong") || (!strcmp(act, "wrong_once") && create_flag("erred")))
        gfxtune_write_out(p->out, 0, 1000);
    if (!strcmp(act, "be_killed"))
        raise(SIGKILL);
    make_a_mess(act);
    if (!strcmp(act, "scribble") || (!strcmp(act, "scribble_once") && create_flag("erred")))
        gfxtune_write_out((gfxtune_out *)p->b, 0, 1000);
    if (!strcmp(act, "dawdle") && calls == 1)
        usleep(700000);
    if (!strcmp(act, "leave_bomb"))
        ualarm(100000, 0);
    if (!strcmp(act, "be_killed_once") && create_flag("killed"))
        raise(SIGKILL);
    if (!strcmp(act, "hang"))
        for (create_flag("hanging");;)
            usleep(10000);
}

GFXTUNE_KERNEL void kernel(gfxtune_gemm_args p) {
    const char *act = act_for(p.m);
    double pace_us = strtod(act, NULL), started_at = now_us();
    for (int64_t i = 0; i < p.m * p.n; i++) {
        int64_t row = i / p.n, column = i % p.n;
        float sum = 0;
        for (int64_t k = 0; k < p.k; k++) {
            float a = gfxtune_read_in(p.a, row * p.lda + k);
            if (a == 0 && !strcmp(act, "misread_zero"))
                a = 1;
            sum += a * gfxtune_read_in(p.b, column * p.ldb + k);
        }
        if (!strcmp(act, "imprecise") && sum != (float)(int)sum)
            sum *= 1 + 0x1p-15F;
        gfxtune_write_out(p.out, row * p.ldc + column, sum);
    }
    while (now_us() - started_at < (pace_us > 0 ? pace_us : 25 << 2 * (ID % 5)))
        continue;
    misbehave(act, &p);
}
