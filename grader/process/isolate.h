// Runs jobs in child processes, so that a crash, a lost GPU context or a leak costs one job.
// A job fills in a plain struct with no pointers of its own making. The struct is shared with the
// parent, so whatever the job wrote before it died is still there.
#ifndef GRADER_PROCESS_ISOLATE_H
#define GRADER_PROCESS_ISOLATE_H

#include <glib.h>
#include <stdbool.h>

struct jobs {
    size_t count;
    int width;     // how many run at a time
    void *results; // an array of `count`; a job starts with what its element holds
    size_t result_bytes;
    const void *context;
    bool (*run)(void *result, size_t index, const void *context, GError **error);
    // Called here, in order of index. `failure` is NULL, the job's error, or how it died.
    void (*done)(void *result, size_t index, const void *context, const char *failure);
    // Or NULL. Called here whenever a job ends, so that a slow one does not hold the count back.
    void (*progress)(size_t ended, const void *context);
};

int usable_processors(void); // or $PEAKLAB_JOBS
void isolate_each(const struct jobs *jobs);

// Ends the job that this process is, as if it had returned this error. It is for a fault of the
// machine that comes to light where callers would take a failure for the submission's.
_Noreturn void isolate_give_up(const GError *error);

// One job, with its failure as an error.
bool isolate_one(void *result, size_t result_bytes,
                 bool (*run)(void *result, const void *context, GError **error),
                 const void *context, GError **error);

#endif
