// The files that a class's labs ask for, and what each can be known by.
#ifndef GRADER_CLASS_WISHLIST_H
#define GRADER_CLASS_WISHLIST_H

#include "grader/grading/lab.h"

// A file that a lab asks for.
struct wanted {
    const struct lab *lab;
    const struct task *task; // NULL for the lab's notes
    const char *file;
    char *name;    // its plain_name
    char *starter; // the text that students were given
};

struct wishlist {
    GArray *wanted;        // each lab's tasks in order, and then its notes
    GHashTable *kit_names; // for wishlist_kit_has
    char **lab_names;      // all of the kit's
};

struct wishlist wishlist_new(const GPtrArray *labs);
void wishlist_clear(struct wishlist *wishlist);

const struct wanted *wanted_at(const struct wishlist *wishlist, guint index);
// Of this lab, or with NULL of all.
int wishlist_task_count(const struct wishlist *wishlist, const struct lab *lab);
// Whether a file in this lab's folder has that plain name; with NULL, in any lab's of the kit.
bool wishlist_kit_has(const struct wishlist *wishlist, const char *lab, const char *name);

// But for spaces and, in a task's file, comments.
bool wanted_is_same(const struct wanted *wanted, const char *a, const char *b);
// Returns a hash that is equal for two sources which differ only in spaces and comments.
char *source_hash(const char *text);
// Whether the text defines the task's function or, if the starter has several, most of them.
bool wanted_is_defined_in(const struct wanted *wanted, const char *text);

#endif
