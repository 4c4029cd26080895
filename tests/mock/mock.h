// A CUDA driver and an NVML for tests, which load them through LD_LIBRARY_PATH. Variables named
// MOCK_ in the environment say how they behave.
#ifndef TESTS_MOCK_MOCK_H
#define TESTS_MOCK_MOCK_H

#include <stdlib.h>

// Callers find each function by its name, so none has a prototype, and many ignore their arguments.
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { TOTAL_MIB = 288 };

#define UNUSED __attribute__((unused))

#define SUCCEEDS(name)                                                                             \
    int name(void) {                                                                               \
        return 0;                                                                                  \
    }

static inline int setting(const char *name, int otherwise) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

#endif
