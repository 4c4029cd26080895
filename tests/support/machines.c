#include "tests/support/machines.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "tests/support/run.h"

enum { LANDLOCK_CREATE_RULESET = 444 };

// Makes a system call fail with errno `cause` from now on, whenever its arguments match `tests`.
static bool refuse(int number, int cause, unsigned test_count, const struct scmp_arg_cmp *tests) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    const bool ok =
        seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(cause), number, test_count, tests) == 0 &&
        seccomp_load(filter) == 0;
    seccomp_release(filter);
    return ok;
}

bool lose_landlock(void) {
    return refuse(LANDLOCK_CREATE_RULESET, ENOSYS, 0, NULL);
}

bool lose_seccomp(void) {
    return refuse(SCMP_SYS(prctl), EINVAL, 1, &SCMP_A0(SCMP_CMP_EQ, PR_SET_SECCOMP, 0));
}

bool lose_mounts(void) {
    return refuse(SCMP_SYS(unshare), EPERM, 0, NULL);
}

static bool succeeds(const char *script) {
    return run_program(NULL, NULL, (const char *[]){"sh", "-c", script, NULL}).status == 0;
}

const char *lacks_root(void) {
    return geteuid() == 0 && succeeds("setpriv --reuid 60600 true") ? NULL : "it needs root";
}

const char *lacks_mounts(void) {
    if (lacks_root())
        return lacks_root();
    return succeeds("unshare --mount mount -t tmpfs test /tmp") ? NULL : "root cannot mount here";
}

const char *mock_path(const char *name) {
    g_autofree char *mocks = g_canonicalize_filename("../mock", peaklab_path());
    return format("%s/%s", mocks, name);
}

const char *mock_driver_setting(void) {
    const char *mocks = mock_path("");
    const char *others = g_getenv("LD_LIBRARY_PATH");
    return format("LD_LIBRARY_PATH=%s:%s", mocks, others ? others : mocks);
}
