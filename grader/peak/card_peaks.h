// Measures a card for `peak` and `roofline`, and holds the results as plain data.
#ifndef GRADER_PEAK_CARD_PEAKS_H
#define GRADER_PEAK_CARD_PEAKS_H

#include "grader/peak/probe.h"
#include "grader/peak/trials.h"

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
    double time_s; // when the sample ended, counted from the start of the first sample
    struct probe_result result;
    struct sensor_reading sensed;
};

// Everything that was measured on a card. With only `card` set, it describes a card that is not in
// this machine.
struct card_peaks {
    struct card card;
    bool is_measured;
    char toolkit[32];
    struct sensor_reading sensed; // before the first probe

    size_t row_count, point_count, sample_count;
    struct peak_row rows[MOST_PROBES];
    struct sweep_point points[SWEEP_POINTS];
    struct sustain_sample samples[MOST_SAMPLES]; // of the first row's probe
    struct trial_results trials;
};

struct peak_request {
    const char *const *names; // of probes or roofs. NULL ends the list; an empty list means all.
    bool sweeps;
    bool runs_trials; // those of trials.h, after the probes
    double sustain_s; // if not 0, run only one probe: the first named, or the most power-hungry
};

// Measures this machine's GPU, in a worker. If there is no GPU to use, the error says why.
bool card_peaks_measure(struct card_peaks *out, const struct peak_request *request, GError **error);

// Returns the best result among this roof's probes, or the theoretical rate if the card was not
// measured. The rate is 0 if it is not known.
struct probe_result card_peaks_roof(const struct card_peaks *peaks, const struct roof *roof);
// Fails if the output of any probe was wrong.
bool card_peaks_check(const struct card_peaks *peaks, GError **error);

double sweep_intensity(const struct sweep_point *point); // FLOPs a byte

#endif
