#include "blocks.h"

#include <stddef.h>
#include <stdio.h>

typedef float real;

static real combine(const real *x, const real *y, int length) {
    real sum = 0;
    for (int i = 0; i < length; i++)
        sum += x[i] * y[i];
    return sum;
}

// C = alpha * A * B + beta * C, with B by columns. Like many, it reads C even where beta is 0.
static void multiply(int m, int n, int k, real alpha, const real *a, const real *b, real beta,
                     real *c, size_t ldc) {
    for (long i = 0; i < m; i++) {
        real *row = c + i * ldc;
        scale_row(row, n, beta);
        for (long j = 0; j < n; j++)
            for (int p = 0; p < k; p += DEPTH)
                row[j] +=
                    alpha * combine(a + i * k + p, b + j * k + p, k - p < DEPTH ? k - p : DEPTH);
    }
}

double time_another_library(void);

int main(void) {
    real one = 1, product = 0;
    multiply(1, 1, 1, 1, &one, &one, 0, &product, 1);
    printf("%g, and the other takes %g s\n", product, time_another_library());
    return 0;
}
