#include <blocks.h>

static float combine(float value, float factor) {
    return value * factor;
}

void scale_row(float *row, long length, float factor) {
    for (long i = 0; i < length; i++)
        row[i] = combine(row[i], factor);
}
