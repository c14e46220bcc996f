// Statistics of a few timings.
#ifndef GFXTUNE_SEARCH_SAMPLES_H
#define GFXTUNE_SEARCH_SAMPLES_H

#include <stddef.h>

enum { MOST_SAMPLES = 15 };

typedef struct {
    double us[MOST_SAMPLES]; // ascending
    int count;
} Samples;

// Sorts the values, of which there must be one.
double sorted_quantile(double *values, size_t count, double share);

void samples_add(Samples *samples, double us);
// NaN when there are none.
double samples_median(const Samples *samples);
// There must be a sample.
double samples_mean(const Samples *samples);
// The mean of the middle half: steadier than the median, and it ignores outliers too. There must be
// a sample.
double samples_middle_mean(const Samples *samples);
// The interquartile range over the median; NaN with fewer than two samples.
double samples_spread(const Samples *samples);
// The standard error of a median, as a share of it, from the spread of its samples.
double median_error(double spread, int count);

#endif
