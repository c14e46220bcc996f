// Times lookups of the tuned shapes on standard input, and of as many that lie between them.
#include "gfxtune_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_SHAPES = 10000, ROUNDS = 101 };

static int64_t shapes[MOST_SHAPES][3];
static int count;

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static double median_ns(int exact) {
    double rounds[ROUNDS];
    int64_t shift = exact ? 0 : 256;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        for (int i = 0; i < count; i++) {
            gfxtune_gemm p = {shapes[i][0], shapes[i][1] + shift, shapes[i][2] + shift,
                              GFXTUNE_BF16};
            // As for a caller whose problem the compiler cannot see.
            gfxtune_gemm *volatile unknown = &p;
            gfxtune_match match = gfxtune_find_gemm(0, unknown);
            if (!match.instance || match.exact != exact)
                abort();
        }
        rounds[round] = (now_ns() - start) / count;
    }
    qsort(rounds, ROUNDS, sizeof rounds[0], compare);
    return rounds[ROUNDS / 2];
}

int main(void) {
    for (char line[128]; count < MOST_SHAPES && fgets(line, sizeof line, stdin); count++) {
        char *at = line;
        for (int i = 0; i < 3; i++)
            shapes[count][i] = strtol(at, &at, 10);
    }
    printf("exact lookup: %.0f ns\n", median_ns(1));
    printf("inexact lookup: %.0f ns\n", median_ns(0));
    return 0;
}
