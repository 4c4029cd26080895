#include "grader/analysis/library.h"

#include "grader/ptx/kernel_names.h"

// Smaller inputs are not judged, because a few partial sums could be as large as the input itself.
enum { LEAST_INPUT_BYTES = 4096 };

void check_library_work(struct findings *findings, const GPtrArray *launches, uint64_t input_bytes,
                        const char *const *library_folders) {
    const struct launch_counts *busiest = NULL;
    uint64_t read_bytes = 0;
    for (guint i = 0; i < launches->len; i++) {
        const struct launch_counts *launch = launches->pdata[i];
        if (!launch->kernel->file || !ptx_is_library(launch->kernel->file, library_folders))
            continue;
        read_bytes += launch->distinct_bytes_read;
        if (!busiest || launch->distinct_bytes_read > busiest->distinct_bytes_read)
            busiest = launch;
    }
    if (!busiest || input_bytes < LEAST_INPUT_BYTES || 2 * read_bytes < input_bytes ||
        findings_have(findings, FINDING_LIBRARY_CALL))
        return;
    g_autofree char *name = kernel_name(busiest->kernel->name);
    name[strcspn(name, "<")] = '\0';
    findings_add(findings, FINDING_LIBRARY_CALL, NOWHERE,
                 "The work is done by `%s`, a kernel from a library, so it earns no points "
                 "unless your course allows libraries. Write the kernel yourself. Inside it "
                 "you may use warp and block primitives, such as cub::BlockReduce.",
                 name);
}
