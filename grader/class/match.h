// Which of a student's files is the one for each task. docs/class.md gives the rules in words.
#ifndef GRADER_CLASS_MATCH_H
#define GRADER_CLASS_MATCH_H

#include "grader/class/merit.h"

struct match {
    const struct handed_file *file; // or NULL
    int merit;
    const struct piece *since; // the first upload that had the file's work; NULL if it has none
    bool is_held;              // with no file: a person has to look before it counts as none
    char *remark;              // what was odd about it, or NULL
};

// A struct match for each of the wanted files. `choices` is NULL, or ends with {0}. A choice wins
// over all else; if it cannot be taken, the tasks that it could be meant for are held.
GArray *match_files(const struct wishlist *wishlist, const struct handin *handin,
                    const struct choice *choices);

// Whether the hand-in has work that can only be for this one of the wishlist's labs.
bool handin_is_for(const struct wishlist *wishlist, const struct handin *handin,
                   const struct lab *lab);

#endif
