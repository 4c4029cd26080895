// store/ and uploads/ in a class's folder: every source file and document that was handed in, under
// the hash of its bytes, and for each upload a listing of its files. Nothing there is ever removed.
#ifndef GRADER_CLASS_STORE_H
#define GRADER_CLASS_STORE_H

#include "grader/class/class.h"
#include "grader/handin/expected_files.h"
#include "grader/handin/handin.h"

// These return a path from the top of the class's folder. Equal files share one path, and so one
// grade. Storing a file again mends a damaged copy.
char *store_text(const struct class *class, const char *name, const char *text, GError **error);
// Stores each file and sets its `stored`, and returns the path of their listing.
char *store_handin(const struct class *class, const struct expected_files *expected_files,
                   struct handin *handin, GError **error);

// These read back what was stored, and fail if it is gone or damaged.
char *store_read_text(const struct class *class, const char *stored, GError **error);
bool store_read_handin(struct handin *out, const struct class *class, const char *listing,
                       GError **error);

// Returns whether two stored paths have the same hash, whatever their names.
bool stored_are_same(const char *a, const char *b);

#endif
