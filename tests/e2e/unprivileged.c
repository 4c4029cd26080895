// Where the kernel cannot confine, root has a submission compiled and run by an unprivileged user.
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/files.h"
#include "grader/process/scratch.h"
#include "tests/support/machines.h"
#include "tests/support/run.h"

enum { NO_LANDLOCK = 1, NO_SECCOMP = 2, NO_MOUNTS = 4 };

// A kit with lab 01, a course file and a cache, in a folder where anyone can read them all.
struct open_kit {
    char *top;
    int machine; // what it lacks
    const char *nvcc;
};

static void become_machine(void *kit) {
    const int lacks = ((const struct open_kit *)kit)->machine;
    if (((lacks & NO_LANDLOCK) && !lose_landlock()) || ((lacks & NO_MOUNTS) && !lose_mounts()) ||
        ((lacks & NO_SECCOMP) && !lose_seccomp()))
        abort();
}

static struct open_kit open_kit_new(int machine) {
    struct open_kit kit = {g_dir_make_tmp("peaklab-test-XXXXXX", NULL), machine,
                           the_toolchain()->nvcc};
    write_file(kit.top, "course.ini", "[course]\nlabs = 01\nseed = 4242\n");
    write_file(kit.top, "cache/secret", "");
    const char *script =
        "cp -r --parents common grader labs/01-* solutions/01-* \"$0\" && chmod -R a+rX \"$0\"";
    REQUIRE(run_program(NULL, NULL, (const char *[]){"sh", "-c", script, kit.top, NULL}).status ==
            0);
    return kit;
}

static void open_kit_remove(struct open_kit *kit) {
    remove_tree(kit->top);
    g_free(kit->top);
}

// Grades the right answer with `extra` after it, and returns the whole result.
static json_t *grade_with(struct open_kit *kit, const char *extra) {
    const char *source = format("%s\n%s\n", read_file("solutions/01-count-flops/count.c"), extra);
    const char *argv[] = {"env",
                          format("PEAKLAB_KIT=%s", kit->top),
                          format("PEAKLAB_CACHE=%s/cache", kit->top),
                          format("PEAKLAB_NVCC=%s", kit->nvcc),
                          peaklab_path(),
                          "grade",
                          "--course",
                          format("%s/course.ini", kit->top),
                          "--file",
                          write_file(NULL, "count.c", source),
                          "--json",
                          "-",
                          NULL};
    g_autofree char *printed = NULL, *complained = NULL;
    int status = 0;
    REQUIRE(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, become_machine, kit,
                         &printed, &complained, &status, NULL));
    if (WEXITSTATUS(status) == 2)
        printf("%s", complained);
    return json_loads(printed, 0, NULL);
}

// Returns code that aborts the host half unless the condition holds.
static const char *insisting(const char *condition) {
    return format("#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
                  "__attribute__((constructor)) static void insist(void) { if (!(%s)) abort(); }",
                  condition);
}

static void check_secrets_are_closed(struct open_kit *kit) {
    const char *const secrets[] = {"course.ini", "solutions/01-count-flops/count.c",
                                   "labs/01-count-flops/spec.c", "cache/secret"};
    const char *condition = "1";
    for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++) {
        const char *path = format("%s/%s", kit->top, secrets[i]);
        condition = format("%s && !fopen(\"%s\", \"r\")", condition, path);
        json_t *result =
            grade_with(kit, format("__asm__(\".data; .incbin \\\"%s\\\"; .text\");", path));
        CHECK_TEXT(codes_of(at(result, "labs/0")), "compile-error");
    }
    json_t *result = grade_with(kit, insisting(condition));
    CHECK_NEAR(number_at(result, "labs/0/points"), 100, 0);
    CHECK(json_is_false(at(result, "confined")));
}

TEST_UNLESS(with_no_landlock_the_seed_and_the_answers_are_closed_whatever_their_modes,
            lacks_mounts) {
    struct open_kit kit = open_kit_new(NO_LANDLOCK);
    check_secrets_are_closed(&kit);
    open_kit_remove(&kit);
}

TEST_UNLESS(with_no_mounts_either_they_are_closed_and_then_left_as_they_were, lacks_root) {
    struct open_kit kit = open_kit_new(NO_LANDLOCK | NO_SECCOMP | NO_MOUNTS);
    const char *course = format("%s/course.ini", kit.top);
    struct stat before, after;
    REQUIRE(stat(course, &before) == 0);
    check_secrets_are_closed(&kit);
    CHECK(stat(course, &after) == 0 && after.st_mode == before.st_mode);
    CHECK(getxattr(course, "system.posix_acl_access", NULL, 0) < 0);
    open_kit_remove(&kit);
}

TEST_UNLESS(with_no_seccomp_a_submission_is_not_root_and_cannot_fork, lacks_root) {
    struct open_kit kit = open_kit_new(NO_SECCOMP);
    json_t *result = grade_with(&kit, insisting("getuid() && getgid() && setuid(0) && fork() < 0"));
    CHECK_NEAR(number_at(result, "labs/0/points"), 100, 0);
    open_kit_remove(&kit);
}

TEST_UNLESS(a_kit_and_an_nvcc_in_a_folder_of_roots_alone_still_work, lacks_root) {
    struct open_kit kit = open_kit_new(NO_LANDLOCK);
    kit.nvcc =
        write_file(kit.top, ".deps/bin/nvcc", format("#!/bin/sh\nexec %s \"$@\"\n", kit.nvcc));
    REQUIRE(chmod(kit.nvcc, 0755) == 0 && chmod(kit.top, 0700) == 0);
    const char *reads_nothing = insisting(format("!fopen(\"%s/course.ini\", \"r\")", kit.top));
    CHECK_NEAR(number_at(grade_with(&kit, reads_nothing), "labs/0/points"), 100, 0);
    kit.machine |= NO_MOUNTS;
    CHECK_NEAR(number_at(grade_with(&kit, reads_nothing), "labs/0/points"), 100, 0);
    open_kit_remove(&kit);
}

// Returns whether a second child fails to read the first one's work, even by way of /proc.
static bool keeps_children_apart(void) {
    const char *folder = scratch_new_folder(NULL);
    const char *const nothing[] = {NULL};
    const struct confinement first = {CONFINED_COMPILER, nothing, nothing, .writable = folder};
    const struct confinement second = {CONFINED_COMPILER, nothing, .hidden = nothing};
    struct process one, other;
    if (!g_file_set_contents(format("%s/work", folder), "", 0, NULL) ||
        !process_start(&one,
                       &(struct process_options){(const char *[]){"sleep", "60", NULL},
                                                 .folder = folder, .confinement = &first},
                       NULL))
        return false;
    const char *script = format("cat %s/work || cat /proc/%d/cwd/work", folder, one.pid);
    const bool ran =
        process_run(&other,
                    &(struct process_options){(const char *[]){"sh", "-c", script, NULL},
                                              .confinement = &second},
                    30, NULL);
    process_close(&one);
    return ran && !process_succeeded(&other);
}

TEST_UNLESS(two_submissions_at_once_cannot_read_each_other, lacks_root) {
    new_folder(); // the scratch folder has to be this process's
    const pid_t child = fork();
    if (child == 0)
        _exit(lose_landlock() && keeps_children_apart() ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    CHECK_INT(status, 0);
}
