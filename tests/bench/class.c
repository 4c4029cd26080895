// A large class, timed and weighed; and on a GPU, how well a class's marks repeat.
#include <math.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "tests/support/cohort.h"

enum { SAMPLE_US = 100000 };

struct cost {
    double wall_s, processor_s;
    double own_mib, all_mib; // the peak of the first process, and of all together
};

static double status_mib(long pid, const char *key) {
    g_autofree char *path = g_strdup_printf("/proc/%ld/status", pid), *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, key) : NULL;
    return found ? g_ascii_strtod(found + strlen(key), NULL) / 1024 : 0;
}

// Not weigh.sh: it starts processes for each sample, which would slow the run that is being timed.
static double family_mib(long pid) {
    g_autofree char *path = g_strdup_printf("/proc/%ld/task/%ld/children", pid, pid), *text = NULL;
    double total = status_mib(pid, "VmRSS:");
    char *next = g_file_get_contents(path, &text, NULL, NULL) ? text : "";
    for (long child; (child = strtol(next, &next, 10)) > 0;)
        total += family_mib(child);
    return total;
}

static struct cost grade_and_weigh(const struct cohort *cohort) {
    const char *argv[] = {peaklab_path(), "class", cohort->download, "--out", cohort->out,
                          "--labs",       "05",    "--backend",      "sim",   NULL};
    g_autoptr(GTimer) timer = g_timer_new();
    GPid pid = 0;
    REQUIRE(g_spawn_async(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &pid,
                          NULL));
    struct cost cost = {0};
    struct rusage usage;
    int status = 0;
    for (; wait4(pid, &status, WNOHANG, &usage) == 0; g_usleep(SAMPLE_US)) {
        cost.own_mib = fmax(cost.own_mib, status_mib(pid, "VmHWM:"));
        cost.all_mib = fmax(cost.all_mib, family_mib(pid));
    }
    CHECK_INT(status, 0);
    cost.wall_s = g_timer_elapsed(timer, NULL);
    cost.processor_s = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
    return cost;
}

static void grade_class_of(int count) {
    struct cohort cohort = cohort_new(count, 10);
    const struct cost cost = grade_and_weigh(&cohort);
    cohort_check_marks(&cohort);
    cohort_end(&cohort);
    printf("%d students: %.0f s, %.0f s of processor time; at most %.1f MiB in the first process "
           "and %.0f MiB in all\n",
           count, cost.wall_s, cost.processor_s, cost.own_mib, cost.all_mib);
}

TEST_UNLESS(thirty_students, lacks_confinement) {
    grade_class_of(30);
}

TEST_UNLESS(three_hundred_students, lacks_confinement) {
    grade_class_of(300);
}

static void grade_on_gpu(const struct cohort *cohort, const char *out) {
    g_autoptr(GTimer) timer = g_timer_new();
    const struct run run = PEAKLAB("class", cohort->download, "--out", out, "--labs", "05",
                                   "--backend", "gpu", "--unconfined");
    printf("%s%s(%.0f s)\n\n", run.err, run.out, g_timer_elapsed(timer, NULL));
    CHECK_INT(run.status, 0);
}

static void print_marks(const char *id, json_t *first, json_t *second) {
    const double ratio = number_at(first, "labs/0/speed/ratio");
    printf("%s: %5.1f and %5.1f points", id, number_at(first, "points"),
           number_at(second, "points"));
    if (!isnan(ratio))
        printf(", at %.3f and %.3f of the reference", ratio,
               number_at(second, "labs/0/speed/ratio"));
    putchar('\n');
}

// Each run has a seed of its own.
TEST_UNLESS(a_class_graded_twice_on_a_gpu, lacks_gpu) {
    struct cohort cohort = cohort_new(30, 10);
    const char *second_out = format("%s/second", cohort.folder);
    grade_on_gpu(&cohort, cohort.out);
    grade_on_gpu(&cohort, second_out);
    double widest = 0;
    for (int i = 0; i < cohort.count; i++) {
        json_auto_t *first = result_of(cohort.out, cohort_id(i));
        json_auto_t *second = result_of(second_out, cohort_id(i));
        CHECK_TEXT(text_at(first, "status"), "final");
        CHECK_TEXT(text_at(second, "status"), "final");
        CHECK(json_equal(at(first, "labs/0/correct"), at(second, "labs/0/correct")));
        widest = fmax(widest, fabs(number_at(first, "points") - number_at(second, "points")));
        print_marks(cohort_id(i), first, second);
    }
    printf("The marks differ by at most %.1f points.\n", widest);
    CHECK(widest <= 2);
    cohort_end(&cohort);
}
