// Compares a matrix with what it should be, an element at a time, and keeps enough about the
// differences to say what kind they are. A NaN is never within a tolerance.
#ifndef COMMON_COMPARISON_H
#define COMMON_COMPARISON_H

#include <stdbool.h>
#include <stddef.h>

// A count of matrix elements, and the smallest rectangle that holds them.
struct region {
    size_t count;
    size_t first_row, last_row;
    size_t first_col, last_col;
};

// The differences found so far. To start, set rows and cols, and leave the rest zero.
struct comparison {
    size_t rows, cols;
    struct region unwritten;
    struct region wrong; // written, and outside the tolerance
    size_t wrong_zeros, wrong_nans;
    struct {
        size_t index;
        double got, want, tolerance;
    } first_wrong;
    double worst_error; // infinite if a value is not a number
    double largest_wanted;
};

// Compares one element with its expected value. `index` counts in row-major order.
void comparison_add(struct comparison *comparison, size_t index, double got, double want,
                    double tolerance);
void comparison_add_unwritten(struct comparison *comparison, size_t index);

// Returns whether the errors look like those of a lower precision: small, and in many elements.
bool comparison_looks_rounded(const struct comparison *comparison);

#endif
