// The reports of `peaklab bench`.
#ifndef GRADER_BENCH_BENCH_REPORT_H
#define GRADER_BENCH_BENCH_REPORT_H

#include <stdio.h>

#include "grader/bench/result.h"
#include "grader/output/json.h"

void print_bench(FILE *out, const struct bench_result *result);
json_t *json_of_bench(const struct bench_result *result);
// bench.md, which is the table, and the files of the plot `bench`.
bool write_bench_files(const struct bench_result *result, const char *folder, FILE *report,
                       GError **error);

// What the reports share: a measured row, in words.
struct row_cells {
    char rate[24], peer_rate[24];
    const char *unit;
    char ratio[16], interval[32], target[16]; // the last two may be ""
};

struct row_cells cells_of(const struct record *record, const struct row_result *row);
const char *record_file(const struct record_result *result);

#endif
