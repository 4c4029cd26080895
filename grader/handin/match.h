// Which of a student's files is the one for each task. docs/class.md gives the rules in words.
#ifndef GRADER_HANDIN_MATCH_H
#define GRADER_HANDIN_MATCH_H

#include "grader/handin/match_score.h"

struct match {
    const struct handed_file *file; // or NULL
    int score;
    bool is_held;       // with no file: a person has to look before it counts as none
    bool has_no_source; // it is held only because the hand-in has no source at all
    char *remark;       // what was odd about it, or NULL
};

// Returns a struct match for each of the wanted files. `choices` is NULL, or ends with {0}. A
// choice that names one of the hand-in's files wins over all else.
GArray *match_files(const struct expected_files *expected_files, const struct handin *handin,
                    const struct choice *choices);

// Whether the hand-in has work that can only be for this one of the wishlist's labs.
bool handin_is_for(const struct expected_files *expected_files, const struct handin *handin,
                   const struct lab *lab);

#endif
