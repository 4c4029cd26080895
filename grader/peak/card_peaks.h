// All that `peak` and `roofline` find out about a card, as plain data.
#ifndef GRADER_PEAK_CARD_PEAKS_H
#define GRADER_PEAK_CARD_PEAKS_H

#include "grader/peak/catalog.h"
#include "grader/peak/probe.h"

enum { SWEEP_POINTS = 16, MOST_SAMPLES = 1000 };

struct peak_row {
    const struct probe *probe;
    struct probe_result result;
};

struct sweep_point {
    uint32_t fmas; // for each element, which is read and written as a float
    struct probe_result result;
};

struct sustain_sample {
    double time_s; // at its end, from the start of the first
    struct probe_result result;
    struct sensor_reading sensed;
};

// With only `card` set, it is the survey of a card that is not here.
struct card_peaks {
    struct card card;
    bool is_measured;
    char toolkit[32];
    struct sensor_reading sensed; // before the first probe

    size_t row_count, point_count, sample_count;
    struct peak_row rows[MOST_PROBES];
    struct sweep_point points[SWEEP_POINTS];
    struct sustain_sample samples[MOST_SAMPLES]; // of the first row's probe
};

struct peak_request {
    const char *const *names; // for probe_find. NULL ends them, and none is all.
    bool sweeps;
    double sustain_s; // if not 0, only one probe is run: the first named, or the hungriest
};

// Measures this machine's GPU, in a worker. The error says why if there is none to use.
bool card_peaks_measure(struct card_peaks *out, const struct peak_request *request, GError **error);

// The best that a probe of this roof measured, or with no measuring its theory. The rate is 0 if
// there is neither.
struct probe_result card_peaks_roof(const struct card_peaks *peaks, const struct roof *roof);
// Fails if the output of any probe was wrong.
bool card_peaks_check(const struct card_peaks *peaks, GError **error);

double sweep_intensity(const struct sweep_point *point); // FLOPs a byte

#endif
