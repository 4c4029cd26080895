// Times a program against a baseline on the GPU, in pairs of runs, and checks the output of each
// run. `grade` times a submission against the reference, and `bench` a record kernel against its
// peer. Both sides use the same buffers, so that neither gets the better addresses.
#ifndef GRADER_GRADING_TIMING_PAIRED_TIMING_H
#define GRADER_GRADING_TIMING_PAIRED_TIMING_H

#include "grader/gpu/rig.h"
#include "grader/grading/check/running_program.h"
#include "grader/grading/result/samples.h"

// How the outputs of the timed pairs are checked. The warm-up pair is always checked exactly.
enum output_check {
    // Both sides must give the same value for every element, within the timed tolerance. The
    // candidate always runs first, so that the answer is nowhere on the device while it runs.
    CHECK_EXACT,
    // The inputs are real numbers, which draw more power. Each side is compared with the oracle at
    // sampled elements. The sides take turns to run first, since the second finds a warmer card.
    CHECK_TOLERANT,
};

// What the candidate is timed against: another program, work that `queue` gives to the device, or
// nothing if both are NULL.
struct baseline {
    const char *name;
    struct running_program *program;
    bool (*queue)(void *context, const struct problem *problem, GError **error);
    void *context;
    // Whether the baseline leaves the problem unsolved, as a plain copy does. The candidate is then
    // compared only with the oracle, at sampled elements.
    bool gives_no_answer;
};

struct paired_timing {
    struct rig *rig;
    struct running_program *candidate;
    struct baseline baseline;
    enum output_check check;
    const struct rubric *rubric; // if set, timing stops once this rubric's mark is clear
    int pairs;                   // how many pairs are timed if there is no rubric

    // paired_timing_prepare sets the members below.
    struct spec_case shape;
    struct problem problem;
    device_address
        held[SPEC_MAX_ARGUMENTS]; // copies of the candidate's outputs, kept while the baseline runs
};

// Chooses the problem to time, and returns the bytes of device memory that it needs.
uint64_t paired_timing_prepare(struct paired_timing *timing, const struct spec_task *spec,
                               const struct spec_case *shape);

// Allocates the problem's buffers. paired_timing_release frees them, even after a failure here.
bool paired_timing_allocate(struct paired_timing *timing);
void paired_timing_release(struct paired_timing *timing);

// Runs a warm-up pair and then the timed pairs, each on new inputs drawn from `key`. If the
// candidate is wrong, it gets a finding, and this returns false with no error. A wrong baseline or
// a failed machine sets the error.
bool paired_timing_run(struct samples *out, struct paired_timing *timing, uint64_t key,
                       GError **error);

#endif
