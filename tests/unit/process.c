// Child processes: confinement, limits, isolated jobs, the cache they share, and the GPU's lock.
#include "grader/process/process.h"
#include "grader/process/progress.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/failure.h"
#include "grader/gpu/gpu.h"
#include "grader/process/isolate.h"
#include "grader/toolchain/cache.h"
#include "tests/support/run.h"

static struct process run_shell(const char *script, const struct confinement *confinement,
                                double timeout_s) {
    struct process ended;
    const struct process_options options = {.argv = (const char *[]){"/bin/sh", "-c", script, NULL},
                                            .confinement = confinement};
    g_autofree char *output = process_run(&ended, &options, timeout_s, NULL);
    REQUIRE(output);
    return ended;
}

static bool succeeds(const char *script, const struct confinement *confinement) {
    const struct process ended = run_shell(script, confinement, 30);
    return process_succeeded(&ended);
}

TEST_UNLESS(a_compiler_reads_its_toolchain_and_writes_its_folder_and_no_more, lacks_confinement) {
    const char *toolkit = new_folder(), *own = new_folder();
    const char *header = write_file(toolkit, "include/a.h", "x\n");
    const char *secret = write_file(toolkit, "kit/solutions/a.cu", "x\n");
    const char *outside = write_file(NULL, "other.cu", "x\n");
    const struct confinement compiler = {
        CONFINED_COMPILER, (const char *[]){"/usr", "/bin", "/lib", "/lib64", toolkit, NULL},
        (const char *[]){format("%s/kit/solutions", toolkit), NULL}, .writable = own};
    CHECK(succeeds(format("cat '%s' > '%s/copy'", header, own), &compiler));
    CHECK(!succeeds(format("cat '%s'", secret), &compiler));
    CHECK(!succeeds(format("cat '%s'", outside), &compiler));
    CHECK(!succeeds(format("ln -s '%s' '%s/link' && cat '%s/link'", secret, own, own), &compiler));
    CHECK(!succeeds(format("echo y > '%s'", header), &compiler));
    CHECK(!succeeds(format("kill -0 %d", getpid()), &compiler));
    CHECK(succeeds(format("cat '%s' && kill -0 %d", secret, getpid()), NULL));
}

TEST(a_process_that_overstays_is_killed_with_its_children) {
    const char *mark = format("%s/mark", new_folder());
    const struct process ended =
        run_shell(format("(sleep 0.4; touch '%s') & sleep 30", mark), NULL, 0.05);
    CHECK(ended.timed_out && WIFSIGNALED(ended.status));
    g_usleep(600000);
    CHECK(!g_file_test(mark, G_FILE_TEST_EXISTS));
}

TEST(time_in_which_a_descendant_is_stopped_does_not_count_against_a_process) {
    const struct process ended =
        run_shell("sh -c '(sleep 1.5; kill -CONT $$) & kill -STOP $$'; true", NULL, 0.7);
    CHECK(!ended.timed_out && process_succeeded(&ended));
}

TEST(time_in_which_a_descendant_computes_counts_against_a_process) {
    const struct process ended = run_shell("sh -c 'while :; do :; done'; true", NULL, 0.3);
    CHECK(ended.timed_out && !ended.stalled);
}

TEST(a_program_that_is_not_there_is_an_error) {
    struct process process;
    g_autoptr(GError) error = NULL;
    REQUIRE(!process_start(
        &process, &(struct process_options){.argv = (const char *[]){"/absent", NULL}}, &error));
    CHECK_TEXT(error->message, "cannot run /absent: No such file or directory");
}

static bool square_or_die(void *result, size_t index, G_GNUC_UNUSED const void *context,
                          GError **error) {
    *(size_t *)result = index * index;
    if (index == 1)
        raise(SIGKILL);
    return index != 2 || fail(error, "no");
}

static void note(void *result, size_t index, const void *log, const char *failure) {
    g_string_append_printf((GString *)log, "%zu:%zu:%s|", index, *(size_t *)result,
                           failure ? failure : "");
}

TEST(a_job_that_dies_costs_only_itself_and_keeps_what_it_wrote) {
    size_t results[4] = {0};
    g_autoptr(GString) log = g_string_new("");
    isolate_each(&(struct jobs){4, 2, results, sizeof *results, log, square_or_die, .done = note});
    CHECK_TEXT(log->str, "0:0:|1:1:a worker was killed by signal 9 (Killed)|2:4:no|3:9:|");
}

struct relay {
    int pipe[2];
    GString *log;
};

// The first job lasts until the other three have been counted, or for ten seconds.
static bool wait_if_first(G_GNUC_UNUSED void *result, size_t index, const void *context,
                          GError **error) {
    struct pollfd signal = {((const struct relay *)context)->pipe[0], .events = POLLIN};
    return index > 0 || poll(&signal, 1, 10000) == 1 || fail(error, "they were not counted");
}

static void count_ended(size_t ended, const void *context) {
    const struct relay *relay = context;
    g_string_append_printf(relay->log, "%zu ", ended);
    if (ended == 3)
        CHECK_INT(write(relay->pipe[1], "x", 1), 1);
}

static void expect_success(G_GNUC_UNUSED void *result, G_GNUC_UNUSED size_t index,
                           G_GNUC_UNUSED const void *context, const char *failure) {
    CHECK(!failure);
}

TEST(a_slow_job_does_not_hold_back_the_count_of_the_others) {
    g_autoptr(GString) log = g_string_new("");
    struct relay relay = {.log = log};
    REQUIRE(pipe(relay.pipe) == 0);
    char results[4] = {0};
    isolate_each(
        &(struct jobs){4, 2, results, 1, &relay, wait_if_first, expect_success, count_ended});
    CHECK_TEXT(log->str, "1 2 3 4 ");
    close(relay.pipe[0]);
    close(relay.pipe[1]);
}

TEST(the_time_left_is_given_once_as_many_jobs_have_ended_as_run_at_a_time) {
    CHECK_TEXT(progress_estimate(18, 1, 30, 16).text, "");
    CHECK_TEXT(progress_estimate(20, 16, 300, 16).text, "; about 5:55 to go");
}

static bool build_slowly(const char *folder, const void *tally, GError **error) {
    g_usleep(50000);
    if (!g_file_set_contents(format("%s/made", folder), "whole", -1, error))
        return false;
    FILE *file = fopen(tally, "ae");
    return file && fputc('x', file) != EOF && fclose(file) == 0;
}

static bool ask_cache(G_GNUC_UNUSED void *result, G_GNUC_UNUSED size_t index, const void *recipe,
                      GError **error) {
    g_autofree char *entry = cache_entry(recipe, error);
    return entry != NULL;
}

TEST(a_cache_entry_is_built_once_by_many_and_again_when_its_source_changes) {
    const char *folder = new_folder(), *tally = format("%s/tally", folder);
    g_setenv("PEAKLAB_CACHE", new_folder(), true);
    const char *source = write_file(folder, "source", "one");
    const struct cache_recipe recipe = {"test", "", (const char *[]){source, NULL}, build_slowly,
                                        tally};
    char results[6] = {0};
    const struct jobs jobs = {6, 6, results, 1, &recipe, ask_cache, .done = expect_success};
    isolate_each(&jobs);
    CHECK_TEXT(read_file(tally), "x");
    write_file(folder, "source", "two");
    isolate_each(&jobs);
    CHECK_TEXT(read_file(tally), "xx");
}

TEST(a_damaged_cache_entry_is_rebuilt_once_by_many) {
    const char *tally = format("%s/tally", new_folder());
    g_setenv("PEAKLAB_CACHE", new_folder(), true);
    const struct cache_recipe recipe = {"test", "", (const char *[]){NULL}, build_slowly, tally};
    g_autofree char *entry = cache_entry(&recipe, NULL);
    const char *const damages[] = {"truncate -s 2 made", "truncate -s 0 made; truncate -s 5 made",
                                   "rm made", "chmod -x made", ": >.checksum"};
    for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
        REQUIRE(succeeds(format("cd '%s' && %s", entry, damages[i]), NULL));
        char results[4] = {0};
        isolate_each(&(struct jobs){4, 4, results, 1, &recipe, ask_cache, .done = expect_success});
        CHECK_TEXT(read_file(format("%s/made", entry)), "whole");
        CHECK_INT(strlen(read_file(tally)), i + 2);
    }
}

static bool lock_and_die(G_GNUC_UNUSED void *result, const void *facts, GError **error) {
    return gpu_lock(facts, error) >= 0 && raise(SIGKILL) == 0;
}

TEST(the_gpu_lock_shuts_others_out_and_goes_with_its_holder) {
    const char *folder = new_folder();
    g_setenv("PEAKLAB_LOCK_DIR", folder, true);
    const struct gpu_facts facts = {.uuid = "ab"};
    char nothing = 0;
    CHECK(!isolate_one(&nothing, 1, lock_and_die, &facts, NULL));
    const int other = open(format("%s/peaklab-gpu-ab.lock", folder), O_RDONLY | O_CLOEXEC);
    REQUIRE(flock(other, LOCK_EX | LOCK_NB) == 0 && flock(other, LOCK_UN) == 0);

    const int held = gpu_lock(&facts, NULL);
    CHECK(held >= 0 && flock(other, LOCK_EX | LOCK_NB) != 0);
    close(held);
    close(other);
}
