// Lets tests pretend that this machine has other features than it does.
#ifndef TESTS_SUPPORT_MACHINES_H
#define TESTS_SUPPORT_MACHINES_H

#include <stdbool.h>

// Makes this process and its children see a kernel without Landlock. It cannot be undone, so call
// it in a child process.
bool lose_landlock(void);

// Takes seccomp away from this process and its children. Call it in a child process.
bool lose_seccomp(void);
// Takes root's power to mount away from this process and its children. Call it in a child process.
bool lose_mounts(void);

// Returns why this process cannot change users as root, or NULL if it can. For TEST_UNLESS.
const char *lacks_root(void);
// Returns why this process cannot both change users and mount, or NULL if it can. For TEST_UNLESS.
const char *lacks_mounts(void);

// Returns the setting, "LD_LIBRARY_PATH=...", that makes peaklab load the driver in tests/mock.
const char *mock_driver_setting(void);

// Returns the path of a file or folder among the built mock drivers.
const char *mock_path(const char *name);

#endif
