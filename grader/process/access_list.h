// Denies one user access to files and folders, with an entry in their POSIX access control lists.
// Their modes, and what any other user can do, stay as they are.
#ifndef GRADER_PROCESS_ACCESS_LIST_H
#define GRADER_PROCESS_ACCESS_LIST_H

#include <stdbool.h>
#include <sys/types.h>

// The name of the lock (see claim.h) that a grader holds while it changes any list.
#define ACCESS_LISTS_LOCK "access-lists"

// Adds an entry that denies `user` all access, to each path whose mode gives "others" any access.
// Skips a path that is missing, or whose file system is read-only or has no access lists. NULL ends
// `paths`. Returns false, and changes nothing, if it cannot take the lock within `limit_s`.
bool access_lists_shut_out(const char *const *paths, uid_t user, double limit_s);

// Removes the user's entry from each path, and the list too if there was none before. It waits
// for the lock for as long as another grader holds it.
void access_lists_restore(const char *const *paths, uid_t user);

#endif
