// Reviews a whole program's launches for mistakes that no single instruction shows.
#ifndef GRADER_COUNT_REVIEW_H
#define GRADER_COUNT_REVIEW_H

#include "grader/analysis/launch_log.h"

// Adds a finding for each kernel that has work in its source and none in its PTX (dead_code.c).
void review_dead_code(struct findings *findings, const struct launch_log *log,
                      const char *const *library_folders);

// Looks for a grid that lacks a dimension which the kernel indexes, and names it in the findings of
// this launch's bad addresses and races between blocks. Returns its description, for the caller to
// free, or NULL if the grid is not flat. This and the next function are in flat_grid.c.
char *review_grid(struct findings *findings, const struct launch_profile *profile);
// Drops the finding about unwritten bytes if another fault can explain it. Otherwise names the flat
// grid in it, unless that is NULL.
void review_unwritten(struct findings *findings, const char *flat_grid);

#endif
