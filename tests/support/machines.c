#include "tests/support/machines.h"

#include <errno.h>
#include <seccomp.h>

#include "tests/support/run.h"

enum { LANDLOCK_CREATE_RULESET = 444 };

bool lose_landlock(void) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    return seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), LANDLOCK_CREATE_RULESET, 0) == 0 &&
           seccomp_load(filter) == 0;
}

const char *mock_driver_setting(void) {
    g_autofree char *mocks = g_canonicalize_filename("../mock", peaklab_path());
    const char *others = g_getenv("LD_LIBRARY_PATH");
    return format("LD_LIBRARY_PATH=%s:%s", mocks, others ? others : mocks);
}
