// A compiled submission on a simulator. Both are started afresh after a fault.
#ifndef GRADER_GRADING_SIMULATION_H
#define GRADER_GRADING_SIMULATION_H

#include "grader/findings/recording.h"
#include "grader/grading/stages.h"

struct simulation {
    const struct grading *grading;
    struct program *program;
    struct timekeeper *timekeeper; // or NULL; set it before it runs
    struct findings findings;
    struct recording recording;
    struct trial trial;
    bool is_running;
    GString *output; // of host halves that have ended
};

struct simulation *simulation_new(const struct grading *grading, const char *folder,
                                  GError **error);
void simulation_free(struct simulation *simulation);

bool simulation_keep_running(struct simulation *simulation, GError **error);
// Stops it, and gives the start of all that it has printed.
void simulation_take_output(char *out, size_t out_bytes, struct simulation *simulation);

// Each adds a finding if its limit has been passed.
bool simulation_check_time(struct findings *findings);
void simulation_check_printing(struct findings *findings, const struct simulation *simulation);
// Whether a finding would only come again, and takes time to.
bool simulation_is_hopeless(const struct findings *findings);

#endif
