// Keeps a row in written.csv for each student's answers to each lab that has points for them.
#ifndef GRADER_CLASS_WRITTEN_SHEET_H
#define GRADER_CLASS_WRITTEN_SHEET_H

#include "grader/class/class.h"

// Appends the rows that are missing. Every byte that the file has already stays.
bool written_sheet_update(const struct class *class, GError **error);

#endif
