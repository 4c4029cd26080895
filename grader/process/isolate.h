// Runs jobs in child processes, so that a crash, a lost GPU context or a leak costs only one job. A
// job fills in a plain struct, which must not point to memory that the job allocated. The struct is
// shared with the parent, so whatever the job wrote before it died is still there.
#ifndef GRADER_PROCESS_ISOLATE_H
#define GRADER_PROCESS_ISOLATE_H

#include <glib.h>
#include <stdbool.h>

// A batch of jobs for isolate_each.
struct jobs {
    size_t count;
    int width;     // how many run at a time
    void *results; // an array of `count`; a job starts with what its element holds
    size_t result_bytes;
    const void *context;
    bool (*run)(void *result, size_t index, const void *context, GError **error);
    // Called in the parent for each job, in order of index. `failure` is NULL, the job's error
    // message, or a description of how it died.
    void (*done)(void *result, size_t index, const void *context, const char *failure);
    // Called in the parent as soon as any job ends, so that a slow job does not delay the count.
    // May be NULL.
    void (*progress)(size_t ended, const void *context);
};

// Returns $PEAKLAB_JOBS if it is set and valid, or else the number of processors that we may use.
int usable_processors(void);
// Runs each job in its own child process, and returns when all have ended.
void isolate_each(const struct jobs *jobs);

// Ends the current job as if it had returned `error`. Use it for a fault of the machine, in code
// whose callers would blame an ordinary failure on the submission.
_Noreturn void isolate_give_up(const GError *error);

// Runs one job in a child process. Fails if the job fails or dies.
bool isolate_one(void *result, size_t result_bytes,
                 bool (*run)(void *result, const void *context, GError **error),
                 const void *context, GError **error);

#endif
