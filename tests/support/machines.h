// Pretending that this is another machine.
#ifndef TESTS_SUPPORT_MACHINES_H
#define TESTS_SUPPORT_MACHINES_H

#include <stdbool.h>

// From now on, this process and its children see a kernel from before Landlock. Call it in a child.
bool lose_landlock(void);

// The setting, "LD_LIBRARY_PATH=...", under which peaklab finds the driver of tests/mock.
const char *mock_driver_setting(void);

#endif
