#include "search/samples.h"

#include <math.h>
#include <stdlib.h>

void samples_add(Samples *samples, double us) {
    if (samples->count == MOST_SAMPLES)
        return;
    int place = samples->count++;
    for (; place > 0 && samples->us[place - 1] > us; place--)
        samples->us[place] = samples->us[place - 1];
    samples->us[place] = us;
}

static double quantile(const double *ascending, size_t count, double share) {
    double position = share * (double)(count - 1);
    size_t below = (size_t)position, above = (size_t)ceil(position);
    return ascending[below] + (position - floor(position)) * (ascending[above] - ascending[below]);
}

static int compare_values(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double sorted_quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, compare_values);
    return quantile(values, count, share);
}

double samples_median(const Samples *samples) {
    return samples->count ? quantile(samples->us, (size_t)samples->count, 0.5) : NAN;
}

static double trimmed_mean(const Samples *samples, int cut) {
    double sum = 0;
    for (int i = cut; i < samples->count - cut; i++)
        sum += samples->us[i];
    return sum / (samples->count - 2 * cut);
}

double samples_mean(const Samples *samples) {
    return trimmed_mean(samples, 0);
}

double samples_middle_mean(const Samples *samples) {
    return trimmed_mean(samples, samples->count == 3 ? 1 : samples->count / 4);
}

double samples_spread(const Samples *samples) {
    if (samples->count < 2)
        return NAN;
    size_t count = (size_t)samples->count;
    return (quantile(samples->us, count, 0.75) - quantile(samples->us, count, 0.25)) /
           samples_median(samples);
}

// For normal noise, the interquartile range is 1.349 deviations and a median's error is 1.253
// times a mean's.
double median_error(double spread, int count) {
    return 1.253 * spread / 1.349 / sqrt(count);
}
