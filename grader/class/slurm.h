// Grades a class as a Slurm job array, followed by a job that merges the results.
#ifndef GRADER_CLASS_SLURM_H
#define GRADER_CLASS_SLURM_H

#include <glib.h>
#include <stdbool.h>

enum { MOST_SLURM_TASKS = 1000 };

// The jobs to submit. Each list ends with NULL.
struct slurm_plan {
    guint task_count;
    const char *const *sbatch_options;                  // for both jobs
    const char *const *task_flags, *const *merge_flags; // of `peaklab class`
};

// Submits the job array and the merge job, and prints their numbers on stdout.
bool slurm_submit(const char *folder, const struct slurm_plan *plan, GError **error);

#endif
