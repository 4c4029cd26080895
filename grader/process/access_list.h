// Closes files and folders to one user, with an entry in their POSIX access lists. Their modes, and
// what any other user can do, stay as they are.
#ifndef GRADER_PROCESS_ACCESS_LIST_H
#define GRADER_PROCESS_ACCESS_LIST_H

#include <sys/types.h>

// Adds an entry that allows the user nothing to each path that others may use. A path that is
// missing, read-only or on a file system with no access lists is passed over. NULL ends `paths`.
void access_lists_shut_out(const char *const *paths, uid_t user);

// Removes the user's entry from each path, and the list too if there was none before.
void access_lists_restore(const char *const *paths, uid_t user);

#endif
