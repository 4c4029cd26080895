#include "grader/findings/launch.h"

#include <math.h>
#include <stdlib.h>

// From the C++ runtime. NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

enum { LONGEST_NAME_BYTES = 120 };

struct launch_record *launch_record_new(const struct launch_profile *profile,
                                        const struct program *program, const struct card *card) {
    const size_t lines_bytes = profile->line_count * sizeof *profile->lines;
    struct launch_record *record = g_malloc0(sizeof *record + lines_bytes);
    record->kernel = profile->kernel;
    memcpy(record->grid, profile->launch->grid, sizeof record->grid);
    memcpy(record->block, profile->launch->block, sizeof record->block);
    record->resources = program_resources(program, profile->kernel);
    record->shared_bytes = record->resources.shared_bytes + profile->launch->shared_bytes;
    record->occupancy = occupancy_of(card, (int)dimensions_size(record->block),
                                     record->resources.registers, record->shared_bytes);
    record->total = profile->total;
    record->distinct_bytes_read = profile->distinct_bytes_read;
    record->distinct_bytes_written = profile->distinct_bytes_written;
    record->busiest_atomic_updates = profile->busiest_atomic_updates;
    record->independent_chains = profile->independent_chains;
    record->line_count = profile->line_count;
    for (size_t i = 0; i < profile->line_count; i++)
        record->lines[i] = profile->lines[i];
    return record;
}

bool launch_records_equal(const struct launch_record *a, const struct launch_record *b) {
    bool equal =
        a->kernel == b->kernel && memcmp(a->grid, b->grid, sizeof a->grid) == 0 &&
        memcmp(a->block, b->block, sizeof a->block) == 0 && a->shared_bytes == b->shared_bytes &&
        a->distinct_bytes_read == b->distinct_bytes_read &&
        a->distinct_bytes_written == b->distinct_bytes_written &&
        a->busiest_atomic_updates == b->busiest_atomic_updates && a->line_count == b->line_count;
    for (size_t i = 0; equal && i < a->line_count; i++)
        equal = a->lines[i].place.line == b->lines[i].place.line &&
                memcmp(&a->lines[i].counts, &b->lines[i].counts, sizeof(struct counts)) == 0;
    return equal;
}

struct source_place launch_place(const struct launch_record *launch) {
    return (struct source_place){launch->kernel->file, launch->kernel->line};
}

double launch_threads(const struct launch_record *launch) {
    return dimensions_size(launch->grid) * dimensions_size(launch->block);
}

double launch_warps(const struct launch_record *launch) {
    return dimensions_size(launch->grid) * ceil(dimensions_size(launch->block) / WARP_SIZE);
}

struct work launch_work(const struct launch_record *launch) {
    struct work work = {
        .tensor_flops = (double)launch->total.tensor_flops,
        .bytes = (double)(launch->distinct_bytes_read + launch->distinct_bytes_written),
    };
    for (int precision = 0; precision < PRECISION_COUNT; precision++)
        work.flops[precision] = (double)launch->total.flops[precision];
    return work;
}

double dimensions_size(const uint32_t dimensions[3]) {
    return (double)dimensions[0] * dimensions[1] * dimensions[2];
}

double counts_instructions(const struct counts *counts) {
    uint64_t sum = 0;
    for (int kind = 0; kind < CLASS_COUNT; kind++)
        sum += counts->instructions[kind];
    return (double)sum;
}

double counts_arithmetic(const struct counts *counts) {
    const uint64_t *of = counts->instructions;
    return (double)(of[CLASS_FP16] + of[CLASS_FP32] + of[CLASS_FP64]);
}

double counts_flops(const struct counts *counts) {
    return (double)(counts->flops[PRECISION_FP16] + counts->flops[PRECISION_FP32] +
                    counts->flops[PRECISION_FP64] + counts->tensor_flops);
}

double counts_fp64_flops(const struct counts *counts) {
    return (double)counts->flops[PRECISION_FP64];
}

double counts_sectors(const struct counts *counts) {
    return (double)(counts->global_load.sectors + counts->global_store.sectors +
                    counts->global_atomic_sectors);
}

double counts_global_requests(const struct counts *counts) {
    return (double)(counts->global_load.requests + counts->global_store.requests +
                    counts->global_atomic.requests);
}

double counts_shared_requests(const struct counts *counts) {
    return (double)(counts->shared_load.requests + counts->shared_store.requests);
}

double counts_bank_conflicts(const struct counts *counts) {
    return (double)(counts->shared_load.extra_passes + counts->shared_store.extra_passes);
}

// The parameter list is what the last parenthesis closes.
static void cut_parameters(char *name) {
    int depth = 0;
    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            return;
        }
    }
}

// CUB and Thrust bury their kernels in namespaces, and give them pages of template arguments.
static void shorten_library_name(char *name) {
    char *own = strstr(name, "::");
    if (!g_str_has_prefix(name, "cub::") && !g_str_has_prefix(name, "thrust::"))
        return;
    name[strcspn(name, "<")] = '\0';
    const char *last = g_strrstr(name, "::");
    memmove(own, last, strlen(last) + 1);
}

char *kernel_name(const char *mangled) {
    int status = -1;
    char *plain =
        g_str_has_prefix(mangled, "_Z") ? __cxa_demangle(mangled, NULL, NULL, &status) : NULL;
    if (plain)
        cut_parameters(plain);
    g_autofree char *name =
        g_strdup(!plain ? mangled : plain + (g_str_has_prefix(plain, "void ") ? 5 : 0));
    shorten_library_name(name);
    char *shown = g_strdup_printf("%.*s%s", LONGEST_NAME_BYTES, name,
                                  strlen(name) > LONGEST_NAME_BYTES ? "..." : "");
    free(plain);
    return shown;
}

static char *dimensions_text(const uint32_t size[3]) {
    if (size[2] != 1)
        return g_strdup_printf("(%u, %u, %u)", size[0], size[1], size[2]);
    return size[1] != 1 ? g_strdup_printf("(%u, %u)", size[0], size[1])
                        : g_strdup_printf("%u", size[0]);
}

char *launch_title(const char *mangled, const uint32_t grid[3], const uint32_t block[3]) {
    g_autofree char *name = kernel_name(mangled);
    g_autofree char *grid_text = dimensions_text(grid);
    g_autofree char *block_text = dimensions_text(block);
    return g_strdup_printf("%s<<<%s, %s>>>", name, grid_text, block_text);
}
