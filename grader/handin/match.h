// Decides which of a student's files to grade for each task. docs/class.md describes the rules.
#ifndef GRADER_HANDIN_MATCH_H
#define GRADER_HANDIN_MATCH_H

#include "grader/handin/expected_files.h"
#include "grader/handin/handin.h"

// The bits of a match score, from the weakest evidence to the strongest.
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
    const struct choice *choices; // NULL, or an array that ends with {0}
};

// Returns an array with a score for each file of the hand-in; 0 means that it cannot be `expected`.
int *match_scores(const struct matching *matching, const struct expected_file *expected);

// Returns another expected lab that the file could equally well be for, or NULL.
const struct lab *equal_claim(const struct matching *matching, const struct expected_file *expected,
                              const struct handed_file *file);

// Returns the lab that the file's path names (or, for notes, their title), or NULL.
const char *lab_named_by(const struct expected_files *expected_files,
                         const struct handed_file *file);

struct match {
    const struct expected_file *expected;
    const struct handed_file *file; // or NULL
    int score;
    bool is_held;       // `file` is NULL, and the instructor must look before it counts as missing
    bool has_no_source; // held only because the hand-in has no source file at all
    const char *remark; // what was odd about the match, or NULL
};

// Returns a struct match for each expected file. `choices` lists the files that the instructor
// picked, and is NULL or ends with {0}. A picked file wins over every other file.
GArray *match_files(const struct expected_files *expected_files, const struct handin *handin,
                    const struct choice *choices);

// Returns whether the hand-in has work that can only be for `lab`, among the expected labs.
bool handin_is_for(const struct expected_files *expected_files, const struct handin *handin,
                   const struct lab *lab);

#endif
