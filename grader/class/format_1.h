// Reads a class folder in the old format 1. That format kept one file for each task, one lateness
// for each student, and points only in results/.
#ifndef GRADER_CLASS_FORMAT_1_H
#define GRADER_CLASS_FORMAT_1_H

#include "grader/class/class.h"
#include "grader/class/download.h"

// Converts each student in class.json to a sender with one upload. The upload has no file listing.
bool format_1_read_students(struct class_file *file, json_t *whole, json_error_t *problem);

// Builds the contents of marks.json from results/. A lab is taken to have the current rules only if
// they give every file the points that it had before.
json_t *format_1_read_marks(const struct class *class);

// Rewrites the JSON of a stored grade in the current shape.
void format_1_convert_grade(json_t *grade);
// Returns whether a full disk, a damaged cache or a stalled machine could have given this result.
bool format_1_is_doubtful(const struct task_result *result);

// Finds the sender's format 1 upload that came from `handin`, sets its listing, and returns it.
// Returns NULL if there is no such upload.
struct upload *format_1_complete_upload(const struct sender *sender,
                                        const struct expected_files *expected_files,
                                        const struct handin *handin, const char *listing,
                                        const struct piece *piece);

#endif
