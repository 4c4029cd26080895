// Opens a class folder of format 1. It kept one file for each task and one lateness for each
// student, and its points only in results/.
#ifndef GRADER_CLASS_FORMAT_1_H
#define GRADER_CLASS_FORMAT_1_H

#include "grader/class/class.h"
#include "grader/class/download.h"
#include "grader/handin/expected_files.h"
#include "grader/handin/handin.h"

// Makes each student of class.json a sender with one upload, which has no listing.
bool format_1_read_students(struct class_file *file, json_t *whole, json_error_t *problem);

// Returns what marks.json would hold. A lab counts as having today's rules only if those give every
// file the points that it had.
json_t *format_1_read_marks(const struct class *class);

// Returns whether a full disk, a damaged cache or a stalled machine could have given this result.
bool format_1_is_doubtful(const struct task_result *result);

// If the hand-in is the one that the sender's upload of format 1 came from, this gives that upload
// the listing and returns it. Otherwise it returns NULL.
struct upload *format_1_complete_upload(const struct sender *sender,
                                        const struct expected_files *expected_files,
                                        const struct handin *handin, const char *listing,
                                        const struct piece *piece);

#endif
