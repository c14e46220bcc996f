#include "search/samples.h"

#include <math.h>

void samples_add(Samples *samples, double us) {
    if (samples->count == MOST_SAMPLES)
        return;
    int place = samples->count++;
    for (; place > 0 && samples->us[place - 1] > us; place--)
        samples->us[place] = samples->us[place - 1];
    samples->us[place] = us;
}

static double quantile(const Samples *samples, double share) {
    double position = share * (samples->count - 1);
    int below = (int)position, above = (int)ceil(position);
    return samples->us[below] + (position - below) * (samples->us[above] - samples->us[below]);
}

double samples_median(const Samples *samples) {
    return samples->count ? quantile(samples, 0.5) : NAN;
}

double samples_spread(const Samples *samples) {
    if (samples->count < 2)
        return NAN;
    return (quantile(samples, 0.75) - quantile(samples, 0.25)) / samples_median(samples);
}

// For normal noise, the interquartile range is 1.349 deviations and a median's error is 1.253
// times a mean's.
double median_error(double spread, int count) {
    return 1.253 * spread / 1.349 / sqrt(count);
}
