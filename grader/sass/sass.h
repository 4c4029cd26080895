// Parses SASS, the instructions that a GPU really runs, as `nvdisasm -c -gp -hex` prints it. That
// gives each instruction's line in the PTX, and its encoding, which holds the compiler's schedule.
#ifndef GRADER_SASS_SASS_H
#define GRADER_SASS_SASS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { SASS_SCOREBOARDS = 6, SASS_NO_SCOREBOARD = 7 };

#define SASS_NO_TARGET UINT32_MAX

struct sass_instruction {
    const char *opcode;   // with its modifiers: "LDG.E.128"
    const char *operands; // as printed: "R4, desc[UR4][R2.64]"
    bool is_guarded;      // by a predicate, such as @P0
    uint32_t text_line;   // in the PTX; 0 if unknown
    uint32_t target;      // the index of the instruction that its label names

    // A warp issues its next instruction at least this many cycles later. This is how the compiler
    // waits for results that take a fixed time.
    uint8_t stall_cycles;
    bool yields; // the scheduler prefers another warp next
    // A result that takes a varying time is counted on a scoreboard, which later instructions wait
    // for. So are inputs that are read late.
    uint8_t write_scoreboard, read_scoreboard;
    uint8_t awaited_scoreboards; // a bit for each
};

struct sass_module {
    GHashTable *kernels; // by mangled name: a GArray of sass_instruction, with all that it calls
    GStringChunk *strings;
};

// Parses the text. Lines that are not understood are left out, so this never fails.
struct sass_module *sass_parse(const char *text);
void sass_free(struct sass_module *module);

// Returns whether an opcode, without its modifiers, is one of the words in `names`.
bool sass_is(const struct sass_instruction *instruction, const char *names);

#endif
