// class.json: all that the downloads, gradebooks and rosters have said so far, and what the class
// is graded with. It holds no points.
#ifndef GRADER_CLASS_CLASS_FILE_H
#define GRADER_CLASS_CLASS_FILE_H

#include <stdint.h>

#include "grader/class/people.h"
#include "grader/class/senders.h"

struct class_file {
    int format;        // that it was read from
    char *course_path; // or ""
    char *labs;        // that were asked for or found, whatever the course file says; or ""
    uint64_t seed;
    bool allows_libraries;         // whatever the course says, as its first marks were given so
    enum layout gradebook_layout;  // the system that `gradebook` is from, or LAYOUT_COUNT
    GPtrArray *gradebook, *roster; // of struct person
    GPtrArray *senders;
    int last_upload_number;
    GPtrArray *strays; // sentences on the files of the last download that are nobody's
};

// Returns one for a new class, with a random seed.
struct class_file *class_file_new(void);
// Reads the current format, or format 1.
struct class_file *class_file_read(const char *path, GError **error);
bool class_file_write(const struct class_file *file, const char *path, GError **error);
void class_file_free(struct class_file *file);

#endif
