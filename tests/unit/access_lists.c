// An access list is changed only under the lock that graders share.
#include "grader/process/access_list.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "grader/process/claim.h"
#include "tests/support/run.h"

enum { USER = 60600 };

static bool has_list(const char *path) {
    return getxattr(path, "system.posix_acl_access", NULL, 0) > 0;
}

static const char *new_open_file(void) {
    const char *path = write_file(NULL, "answers", "");
    chmod(path, 0644);
    return path;
}

static const char *lacks_access_lists(void) {
    const char *paths[] = {new_open_file(), NULL};
    access_lists_shut_out(paths, USER, 30);
    return has_list(paths[0]) ? NULL : "the scratch folder's file system has no access lists";
}

// Takes the lock as another grader would, and returns its descriptor.
static int hold_lock(void) {
    int lock = claim_name(ACCESS_LISTS_LOCK);
    for (int tries = 0; lock < 0 && tries < 30000; tries++) {
        g_usleep(1000);
        lock = claim_name(ACCESS_LISTS_LOCK);
    }
    REQUIRE(lock >= 0);
    return lock;
}

TEST(shutting_a_user_out_fails_and_changes_nothing_while_another_grader_holds_the_lock) {
    const char *paths[] = {new_open_file(), NULL};
    const int lock = hold_lock();
    CHECK(!access_lists_shut_out(paths, USER, 0.02));
    CHECK(!has_list(paths[0]));
    close(lock);
    CHECK(access_lists_shut_out(paths, USER, 30));
}

TEST_UNLESS(restoring_a_list_waits_for_the_lock, lacks_access_lists) {
    const char *paths[] = {new_open_file(), NULL};
    REQUIRE(access_lists_shut_out(paths, USER, 30));
    const int lock = hold_lock();
    const pid_t restorer = fork();
    if (restorer == 0) {
        close(lock);
        access_lists_restore(paths, USER);
        _exit(0);
    }
    g_usleep(100000);
    CHECK(has_list(paths[0]));
    close(lock);
    CHECK(waitpid(restorer, NULL, 0) == restorer && !has_list(paths[0]));
}
