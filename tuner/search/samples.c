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
