// Runs nvdisasm, which turns a cubin into SASS.
#ifndef GRADER_TOOLCHAIN_DISASSEMBLY_H
#define GRADER_TOOLCHAIN_DISASSEMBLY_H

#include "grader/toolchain/toolchain.h"

enum disassembly_lines { LINES_OF_SOURCE, LINES_OF_PTX };

// Returns the SASS of a cubin, under the lines that it came from, and for PTX with encodings.
// The text is kept in the cache, because nvdisasm takes over half a second to start.
char *disassemble(const char *cubin_path, enum disassembly_lines lines,
                  const struct toolchain *toolchain, GError **error);

#endif
