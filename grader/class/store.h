// Reads and writes store/ and uploads/ in a class's folder. store/ holds every submitted source
// file and document under the hash of its bytes. uploads/ holds a listing of each upload's files.
// Nothing is ever removed from either.
#ifndef GRADER_CLASS_STORE_H
#define GRADER_CLASS_STORE_H

#include "grader/class/class.h"
#include "grader/handin/handin.h"

// Stores the text, and returns its path relative to the class's folder. Equal files share one path,
// and so one grade. Storing a file again repairs a damaged copy.
const char *store_text(const struct class *class, const char *name, const char *text,
                       GError **error);
// Stores each file of the hand-in and sets its `stored`. Returns the path of the files' listing,
// relative to the class's folder.
const char *store_handin(const struct class *class, struct handin *handin, GError **error);

// Reads a stored file. Fails if the file is missing or damaged.
char *store_read_text(const struct class *class, const char *stored, GError **error);
// Reads a stored hand-in from its listing. Fails if the listing or a source is missing or damaged.
bool store_read_handin(struct handin *out, const struct class *class, const char *listing,
                       GError **error);

// Returns whether two stored paths have the same hash, whatever their names.
bool stored_are_same(const char *a, const char *b);

#endif
