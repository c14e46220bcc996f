// The kernels of pretend.py: an f32 grouped_gemm whose output is by pair. It reads the groups' ends
// from the workspace, so it is right only if it was staged with the routing that it now has.
#include <stdint.h>
#include <string.h>

typedef union {
    int64_t number;
    void *pointer;
} Word;

// As the double passes it: on the stack.
typedef struct {
    Word first, rest[7];
} Argument;

static Word pushed[8];
static int count;

void push(Argument argument) {
    pushed[count++] = argument.first;
}

void idle(Argument argument) {
    (void)argument;
}

void stage(Argument workspace) {
    memcpy(workspace.first.pointer, pushed[1].pointer, sizeof(int32_t) * pushed[0].number);
    count = 0;
}

void run(Argument argument) {
    int64_t groups = pushed[0].number, n = pushed[1].number, k = pushed[2].number;
    const int32_t *ends = pushed[4].pointer, *pairs = pushed[5].pointer;
    const float *a = pushed[6].pointer, *b = pushed[7].pointer;
    float *out = argument.first.pointer;
    for (int64_t group = 0, row = 0; group < groups; group++) {
        for (; row < ends[group]; row++) {
            for (int64_t column = 0; column < n; column++) {
                float sum = 0;
                for (int64_t i = 0; i < k; i++)
                    sum +=
                        a[pairs[row] / pushed[3].number * k + i] * b[(group * n + column) * k + i];
                out[pairs[row] * n + column] = sum;
            }
        }
    }
    count = 0;
}
