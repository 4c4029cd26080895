// A student's workspace: a folder for each lab, with its handout and starters; .peaklab/, with what
// is remembered about each; and peaklab.ini, which marks the top and gives the layout's version.
#ifndef GRADER_WORKSPACE_WORKSPACE_H
#define GRADER_WORKSPACE_WORKSPACE_H

#include "common/files.h"
#include "grader/grading/lab/lab.h"

struct copied {
    int added, kept; // files
};

// Adds whatever is missing, and changes no file that is there.
bool workspace_fill(struct copied *out, const char *folder, GError **error);

bool in_workspace(void);

// The top of the workspace that the current folder is in.
char *workspace_find(GError **error);

// The lab whose folder the current one is, or is in; or NULL.
char *workspace_current_lab(void);

// The student's copy of one of a lab's files.
char *workspace_path(const char *top, const struct lab *lab, const char *file);
// Whether that copy is there, and is no longer as the kit gave it.
bool workspace_has_work(const char *top, const struct lab *lab, const char *file);

// Puts the starter back. Any work is first copied to a new file, whose path comes out in `kept`.
bool workspace_restore(char **kept, const char *top, const struct lab *lab, const char *file,
                       GError **error);

// A file, or with a NULL name the folder, of what is remembered about a lab. With a NULL lab, about
// the record kernels.
char *workspace_record_path(const char *top, const struct lab *lab, const char *name);

#endif
