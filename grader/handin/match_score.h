// What speaks for one of a student's files being the one that a lab asks for.
#ifndef GRADER_HANDIN_MATCH_SCORE_H
#define GRADER_HANDIN_MATCH_SCORE_H

#include "grader/handin/expected_files.h"
#include "grader/handin/handin.h"

// From the least weighty to the most.
enum {
    IS_POSSIBLE = 1 << 0,
    IS_IN_LAB = 1 << 1,
    IS_NAMED = 1 << 2,
    HAS_WORK = 1 << 3,
    IS_CHOSEN = 1 << 4,
};

// A file that the instructor has picked.
struct choice {
    const struct lab *lab; // or NULL
    const char *path;
};

struct matching {
    const struct expected_files *expected_files;
    const struct handin *handin;
    const struct choice *choices; // NULL, or it ends with {0}
};

// For each of the hand-in's files, and 0 for one that cannot be the wanted one.
int *match_scores(const struct matching *matching, const struct expected_file *expected);

// Another of the wishlist's labs that the file could just as well be for, or NULL.
const struct lab *equal_claim(const struct matching *matching, const struct expected_file *expected,
                              const struct handed_file *file);

// The lab whose folder the file belongs in, going by its path, or NULL.
const char *lab_named_by(const struct expected_files *expected_files,
                         const struct handed_file *file);

#endif
