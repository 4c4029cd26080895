// Hashes the machine code that a source file compiles to. The hash does not depend on names,
// comments, layout or the order of the functions.
#ifndef GRADER_TOOLCHAIN_CODE_HASH_H
#define GRADER_TOOLCHAIN_CODE_HASH_H

#include <glib.h>
#include <stdbool.h>

#define CODE_HASH_FILE "code-hash"
enum { CODE_HASH_BYTES = 17 };

// Hashes the cubin or object file `name` in a build folder, and writes the hash to CODE_HASH_FILE
// there. Each function must be in a section of its own.
bool code_hash_write(const char *folder, const char *name, GError **error);

// Reads the hash from a build folder, or "" if there is none.
void code_hash_read(char out[CODE_HASH_BYTES], const char *folder);
bool code_hash_is(const char *folder, const char *hash);

#endif
