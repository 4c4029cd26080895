// Says which cards can run a CUDA file. A lab's task gives this in lab.ini. Any other file of the
// kit gives it in a comment line such as `// Needs sm_80.`
#ifndef GRADER_TOOLCHAIN_ARCHITECTURE_H
#define GRADER_TOOLCHAIN_ARCHITECTURE_H

#include <stdbool.h>

struct architecture {
    int capability;    // the lowest compute capability that can run the file
    bool is_exclusive; // no later capability can run it, as with sm_90a
};

// Reads the comment line of the kit's file `relative`. A file with none runs on every card.
struct architecture architecture_of_kit_file(const char *relative);
bool architecture_runs_on(struct architecture needed, int capability);

#endif
