// Lists what `peaklab bench` measures: the record kernels (the kit's fastest), each with the peer
// that it is timed against and its rows. A lab's reference or starter can stand in a record's
// place.
#ifndef GRADER_BENCH_CATALOG_H
#define GRADER_BENCH_CATALOG_H

#include <glib.h>

#include "grader/grading/lab/lab.h"

enum { MOST_ROWS = 12 };

// One row of the results: a problem size to time, a sweep of sizes, or a probe to run.
struct row {
    const char *name;
    size_t size[SPEC_MAX_SIZES]; // all 0 for the sizes that `grade` would time
    double target;         // the ratio to the peer to reach on an H100 or H200; 0 if none is set
    bool is_integer_probe; // its rate is in TOPS, although the other probes are in TFLOPS
    bool is_sweep; // it times random shapes; `size` then has what m, n and k are multiples of
};

// A record kernel, with its peer and its rows. The probes of `peaklab peak` together also count as
// one record, which has no file.
struct record {
    const char *file; // relative to the kit's top folder
    // The lab whose task the kernel does, or NULL. That task gives the spec, unit and peer.
    const char *lab;
    const struct spec_case
        *checked; // if set, replaces the task's cases, to suit the kernel's tiles
    const struct spec_case *also_checked; // if set, is checked after the task's cases
    const char *task_name;                // NULL for the lab's first task
    const char *variant; // tells the record from an earlier one that has the same file
    const struct spec_task *spec;
    enum speed_unit unit;
    const char *peer;
    bool has_real_inputs;           // while it is timed; they draw more power than whole numbers
    int simulated_sms;              // for its checks, if its clusters need more than the usual two
    struct row rows[MOST_ROWS + 1]; // ends with {0}
    const struct task *task;        // set by record_take_task
};

// All the record kernels. An entry with no rows ends the list.
extern const struct record records[];

// Gives the record the spec, unit and peer of a lab's task, whose spec must be loaded.
void record_take_task(struct record *record, const struct task *task);

// Returns whether `names` choose this row. A name chooses the row with exactly that name, or else
// all rows that start with the name and a hyphen. An empty list chooses every row. NULL ends the
// list.
bool row_is_chosen(const struct row *row, const char *const *names);
// Fails if any of the names chooses no row.
bool check_row_names(const char *const *names, GError **error);

#endif
