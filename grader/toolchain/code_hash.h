// A hash of the machine code that a source compiles to. It does not depend on names, comments,
// layout or the order of the functions.
#ifndef GRADER_TOOLCHAIN_CODE_HASH_H
#define GRADER_TOOLCHAIN_CODE_HASH_H

#include <glib.h>
#include <stdbool.h>

#define CODE_HASH_FILE "code-hash"
enum { CODE_HASH_BYTES = 17 };

// Hashes the cubin or object file of this name in a build folder, and leaves the hash in the
// folder. Each function has to have a section of its own.
bool code_hash_write(const char *folder, const char *name, GError **error);

// Gives the hash that was left in a build folder, or "" if there is none.
void code_hash_read(char out[CODE_HASH_BYTES], const char *folder);
bool code_hash_is(const char *folder, const char *hash);

#endif
