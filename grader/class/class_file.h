// Reads and writes class.json. It holds everything learned so far from downloads, gradebooks and
// rosters, and the settings for grading the class. It holds no points.
#ifndef GRADER_CLASS_CLASS_FILE_H
#define GRADER_CLASS_CLASS_FILE_H

#include <stdint.h>

#include "grader/class/people.h"
#include "grader/class/senders.h"

struct class_file {
    int format;              // the format number of the file that was read
    const char *course_path; // or ""
    const char *labs;        // requested or detected labs, which override the course file; or ""
    uint64_t seed;
    bool allows_libraries;         // overrides the course file, since the first marks allowed them
    enum layout gradebook_layout;  // the system that `gradebook` is from, or LAYOUT_COUNT
    GPtrArray *gradebook, *roster; // of struct person
    GPtrArray *senders;
    int last_upload_number;
    GPtrArray *strays; // a sentence for each file in the last download that has no sender
};

// Returns the class file of a new class, with a random seed.
struct class_file *class_file_new(void);
// Reads class.json, in the current format or in the older format 1.
struct class_file *class_file_read(const char *path, GError **error);
bool class_file_write(const struct class_file *file, const char *path, GError **error);
void class_file_free(struct class_file *file);

#endif
