// A correct GEMM that takes 100, 400 or 1600 us for ID 1, 2 or 3, and then does what the variable
// ACT_<ID> says. With ACT_M set, it acts only on problems with that m.
#include <gfxtune/kernel.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

static void misbehave(const char *act, const gfxtune_gemm_args *p) {
    static int calls;
    calls++;
    if (!strcmp(act, "exit") || (!strcmp(act, "exit_later") && calls == 6))
        _exit(0);
    if (!strcmp(act, "fault"))
        raise(SIGSEGV);
    if (!strcmp(act, "wrong") || (!strcmp(act, "wrong_once") && create_flag("erred")))
        gfxtune_write_out(p->out, 0, 1000);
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
        for (int64_t k = 0; k < p.k; k++)
            sum += gfxtune_read_in(p.a, row * p.lda + k) * gfxtune_read_in(p.b, column * p.ldb + k);
        gfxtune_write_out(p.out, row * p.ldc + column, sum);
    }
    while (now_us() - started_at < (pace_us > 0 ? pace_us : 25 << 2 * (ID % 5)))
        continue;
    misbehave(act, &p);
}
