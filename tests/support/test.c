// The main program of every test binary: selects tests, hands them to CUnit, and counts.
#include "tests/support/test.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct test {
    const char *file;
    const char *name;
    void (*run)(void);
    const char *(*lacks)(void);
};

static GArray *tests;

void test_register(const char *file, const char *name, void (*run)(void),
                   const char *(*lacks)(void)) {
    if (!tests)
        tests = g_array_new(false, false, sizeof(struct test));
    const struct test test = {file, name, run, lacks};
    g_array_append_val(tests, test);
}

bool test_check(bool holds, const char *text, const char *file, int line) {
    if (!holds)
        printf("%s:%d: %s\n", file, line, text);
    if (!CU_get_current_test()) // a `lacks` function runs before its test, where CUnit would abort
        return holds;
    return CU_assertImplementation(holds, line, text, file, "", CU_FALSE);
}

bool test_int(int64_t got, int64_t want, const char *text, const char *file, int line) {
    if (got != want)
        printf("got %" PRId64 " (%#" PRIx64 "), want %" PRId64 " (%#" PRIx64 ")\n", got,
               (uint64_t)got, want, (uint64_t)want);
    return test_check(got == want, text, file, line);
}

bool test_near(double got, double want, double slack, const char *text, const char *file,
               int line) {
    const bool near = got == want || fabs(got - want) <= slack;
    if (!near)
        printf("got %.17g, want %.17g within %g\n", got, want, slack);
    return test_check(near, text, file, line);
}

bool test_text(const char *got, const char *want, bool whole, const char *text, const char *file,
               int line) {
    const bool matches = got && (whole ? strcmp(got, want) == 0 : strstr(got, want) != NULL);
    if (!matches)
        printf("got \"%s\"\nwant%s \"%s\"\n", got ? got : "(null)", whole ? "" : " in it", want);
    return test_check(matches, text, file, line);
}

void test_stop(const char *text, const char *file, int line) {
    printf("%s:%d: %s\n", file, line, text);
    CU_assertImplementation(CU_FALSE, line, text, file, "", CU_TRUE); // jumps out of the test
    abort();
}

// Returns whether a test is to be run. Its title must contain one of the plain words, if there are
// any, and none of the words that start with a hyphen.
static bool is_chosen(const char *title, char **words) {
    bool has_choice = false, matches = false;
    for (char **word = words; *word; word++) {
        const bool leaves_out = (*word)[0] == '-';
        if (leaves_out && strstr(title, *word + 1))
            return false;
        has_choice |= !leaves_out;
        matches |= !leaves_out && strstr(title, *word);
    }
    return matches || !has_choice;
}

static bool passes(const struct test *test) {
    CU_pSuite suite = CU_get_suite(test->file);
    if (!suite)
        suite = CU_add_suite(test->file, NULL, NULL);
    CU_pTest handle = CU_add_test(suite, test->name, test->run);
    return CU_run_test(suite, handle) == CUE_SUCCESS && CU_get_number_of_failures() == 0 &&
           CU_get_number_of_asserts() > 0;
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc < 1 || CU_initialize_registry() != CUE_SUCCESS)
        return 2;
    g_setenv("PEAKLAB_LABS", "", true);                  // the user's own labs stay out
    g_setenv("PEAKLAB_TIMINGS", "no-timings.ini", true); // those of the user's own card stay out
    int passed = 0, failed = 0, skipped = 0;
    for (guint i = 0; i < tests->len; i++) {
        const struct test *test = &g_array_index(tests, struct test, i);
        const char *suite = strrchr(test->file, '/') + 1;
        g_autofree char *title =
            g_strdup_printf("%.*s/%s", (int)strcspn(suite, "."), suite, test->name);
        if (!is_chosen(title, argv + 1))
            continue;
        const char *lacking = test->lacks ? test->lacks() : NULL;
        if (lacking) {
            printf("skip  %s: %s\n", title, lacking);
            skipped++;
            continue;
        }
        const gint64 start_us = g_get_monotonic_time();
        const bool ok = passes(test);
        printf("%s  %s (%.1f s)\n", ok ? "ok  " : "FAIL", title,
               (double)(g_get_monotonic_time() - start_us) / 1e6);
        if (ok)
            passed++;
        else
            failed++;
    }
    CU_cleanup_registry();
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    return failed > 0 || passed + skipped == 0;
}
