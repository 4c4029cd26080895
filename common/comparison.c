#include "common/comparison.h"

#include <glib.h>
#include <math.h>

static void region_add(struct region *region, size_t row, size_t col) {
    if (region->count++ == 0) {
        region->first_row = region->last_row = row;
        region->first_col = region->last_col = col;
    }
    region->first_row = MIN(region->first_row, row);
    region->last_row = MAX(region->last_row, row);
    region->first_col = MIN(region->first_col, col);
    region->last_col = MAX(region->last_col, col);
}

void comparison_add(struct comparison *comparison, size_t index, double got, double want,
                    double tolerance) {
    comparison->largest_wanted = fmax(comparison->largest_wanted, fabs(want));
    const double error = got == want ? 0 : isnan(got) ? INFINITY : fabs(got - want);
    if (error <= tolerance)
        return;
    if (comparison->wrong.count == 0) {
        comparison->first_wrong.index = index;
        comparison->first_wrong.got = got;
        comparison->first_wrong.want = want;
        comparison->first_wrong.tolerance = tolerance;
    }
    region_add(&comparison->wrong, index / comparison->cols, index % comparison->cols);
    comparison->wrong_zeros += got == 0;
    comparison->wrong_nans += isnan(got) != 0;
    comparison->worst_error = fmax(comparison->worst_error, error);
}

void comparison_add_unwritten(struct comparison *comparison, size_t index) {
    region_add(&comparison->unwritten, index / comparison->cols, index % comparison->cols);
}

// The limit of 2^-8 comes from bf16, the coarsest format in common use, which keeps 8 bits.
bool comparison_looks_rounded(const struct comparison *comparison) {
    return comparison->wrong.count * 8 > comparison->rows * comparison->cols &&
           comparison->worst_error <= 0x1p-8 * comparison->largest_wanted;
}
