// Knows the runtime calls and device properties that CUDA 13 removed, and what replaces each.
#ifndef GRADER_TOOLCHAIN_REMOVED_H
#define GRADER_TOOLCHAIN_REMOVED_H

// Returns the sentences to add to a compiler's message, which are "" unless it is about something
// that was removed or changed. The caller frees them.
char *advice_on_removed(const char *message, const char *quoted_source);

#endif
