// Decides which students a sender stands for: itself, the members of its group, or the owner of its
// GitHub account.
#ifndef GRADER_CLASS_OWNERS_H
#define GRADER_CLASS_OWNERS_H

#include "grader/class/class_file.h"

// The texts belong to the class file or the adjustments, and are "" where unknown.
struct owner {
    const char *id, *name, *email, *group;
    const struct person *person; // in the gradebook, or NULL
    bool is_confirmed;           // by a list or by the instructor, and not just by the sender's id
    char *doubt;                 // why the work may be somebody else's, or NULL
};

// Returns the start that a class's repositories have before each login or team, or NULL.
char *owners_find_prefix(const struct class_file *file);

// Returns an array of struct owner, which is empty if the instructor has set the sender aside.
GArray *owners_of(const struct sender *sender, const struct class_file *file,
                  const GArray *adjustments, const char *prefix);

// Returns whether a row's `handin` is this sender's id or name.
bool handin_names(const char *handin, const struct sender *sender);

// Returns the only person in the gradebook with this id of any kind; `count` gets how many have it.
const struct person *gradebook_person(guint *count, const struct class_file *file, const char *id);

#endif
