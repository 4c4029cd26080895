// Pretending that this is another machine.
#ifndef TESTS_SUPPORT_MACHINES_H
#define TESTS_SUPPORT_MACHINES_H

#include <stdbool.h>

// From now on, this process and its children see a kernel from before Landlock. Call it in a child.
bool lose_landlock(void);

// These two take away seccomp, and root's power to mount, in the same way.
bool lose_seccomp(void);
bool lose_mounts(void);

// For TEST_UNLESS: say why root cannot change users here, or cannot also mount, or return NULL.
const char *lacks_root(void);
const char *lacks_mounts(void);

// The setting, "LD_LIBRARY_PATH=...", under which peaklab finds the driver of tests/mock.
const char *mock_driver_setting(void);

#endif
