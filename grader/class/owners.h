// Decides which students own a sender's work. A sender is whoever a download names, so the owners
// are one student, the members of a group, or the holder of a GitHub account.
#ifndef GRADER_CLASS_OWNERS_H
#define GRADER_CLASS_OWNERS_H

#include "grader/class/class_file.h"

// A student who owns a sender's work. The strings are "" where unknown.
struct owner {
    const char *id, *name, *email, *group;
    const struct person *person; // in the gradebook, or NULL
    bool is_confirmed; // by a roster, worksheet or adjustment, not just by the sender's id
    const char *doubt; // why the work may be somebody else's, or NULL
};

// Returns the prefix, such as "week3-", that the class's repository names have before each login or
// team name. Returns NULL if there is none.
const char *owners_find_prefix(const struct class_file *file);

// Returns an array of struct owner, which is empty if the instructor has excluded the sender.
GArray *owners_of(const struct sender *sender, const struct class_file *file,
                  const GPtrArray *adjustments, const char *prefix);

// Returns whether `handin`, a cell of adjustments.csv, is this sender's id or name.
bool handin_names(const char *handin, const struct sender *sender);

// Returns the gradebook's person with this id (of any kind), or NULL unless exactly one has it.
// Sets `count` to the number of people who have it.
const struct person *gradebook_person(guint *count, const struct class_file *file, const char *id);

#endif
