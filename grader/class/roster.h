// Reads the --roster file: a list of the students, with each one's group or GitHub login.
#ifndef GRADER_CLASS_ROSTER_H
#define GRADER_CLASS_ROSTER_H

#include "grader/class/people.h"

// Reads Canvas's export of a group set, GitHub Classroom's roster, or a sheet with the columns `id`
// and `group`. Returns an array from people_new.
GPtrArray *roster_read(const char *path, GError **error);

#endif
