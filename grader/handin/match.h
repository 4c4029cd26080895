// Decides which of a student's files to grade for each task. docs/class.md describes the rules.
#ifndef GRADER_HANDIN_MATCH_H
#define GRADER_HANDIN_MATCH_H

#include "grader/handin/match_score.h"

struct match {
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
