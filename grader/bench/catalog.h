// Lists what `peaklab bench` measures: the record kernels (the kit's fastest), each with the peer
// that it is timed against and its rows.
#ifndef GRADER_BENCH_CATALOG_H
#define GRADER_BENCH_CATALOG_H

#include <glib.h>

#include "grader/grading/spec.h"

enum { MOST_ROWS = 12 };

// One row of the results: a problem size to time, or a probe to run.
struct row {
    const char *name;
    size_t size[SPEC_MAX_SIZES];
    double target; // the ratio to the peer to reach on an H100 or H200; 0 if none is set
};

enum peer_kind {
    PEER_PEAK,     // the card's theoretical rate, at the clock of the run
    PEER_COPY,     // a plain copy of the first input to the output
    PEER_LAUNCHER, // another CUDA file with the same function
    PEER_CUBLAS,
};

struct peer {
    const char *name;
    enum peer_kind kind;
    const char *file; // the source file, for PEER_LAUNCHER
};

// A record kernel, with its peer and its rows. The probes of `peaklab peak` together also count as
// one record, which has no file and no spec.
struct record {
    const char *file; // relative to the kit's top folder
    const struct spec_task *spec;
    bool in_bytes; // its rate is in bytes, not FLOPs
    int capability;
    bool needs_that_very_one; // needs exactly `capability`: later ones lack its instructions
    struct peer peer;
    struct row rows[MOST_ROWS + 1]; // ends with {0}
};

// All the record kernels. An entry with no rows ends the list.
extern const struct record records[];

// Returns whether `names` choose this row. A name chooses the row with exactly that name, or else
// all rows that start with the name and a hyphen. An empty list chooses every row. NULL ends the
// list.
bool row_is_chosen(const struct row *row, const char *const *names);
// Fails if any of the names chooses no row.
bool check_row_names(const char *const *names, GError **error);

#endif
