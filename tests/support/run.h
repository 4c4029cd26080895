// For tests that run the peaklab program, or need files. What these return lasts as long as the
// test program, and the files go when it ends.
#ifndef TESTS_SUPPORT_RUN_H
#define TESTS_SUPPORT_RUN_H

#include <glib.h>
#include <jansson.h>

#include "common/card.h"
#include "grader/toolchain/toolchain.h"
#include "tests/support/test.h"

struct lab;

struct run {
    int status; // -1 if a signal ended it
    const char *out, *err;
    json_t *json; // what it wrote to json_path(), or NULL
};

// `folder` and `setting` ("NAME=value") may be NULL. argv[0] "peaklab" is the one beside this test
// program.
struct run run_program(const char *folder, const char *setting, const char *const *argv);
#define PEAKLAB(...) run_program(NULL, NULL, (const char *[]){"peaklab", __VA_ARGS__, NULL})
#define PEAKLAB_IN(folder, ...)                                                                    \
    run_program(folder, NULL, (const char *[]){"peaklab", __VA_ARGS__, NULL})
const char *peaklab_path(void);
const char *json_path(void);
// That it ended with status 2, and said these words on stderr.
void check_refused(struct run run, const char *words);

G_GNUC_PRINTF(1, 2) const char *format(const char *pattern, ...);
const char *new_folder(void);
// `name` may have folders in it. With a NULL folder, the file gets a new one.
const char *write_file(const char *folder, const char *name, const char *text);
const char *read_file(const char *path);
bool exists(const char *folder, const char *name);
// The first `old` in `text` has to be there.
const char *replaced(const char *text, const char *old, const char *with);

// Follows a path such as "labs/0/points". NULL, NaN and "" where there is nothing of that type.
json_t *at(json_t *json, const char *path);
double number_at(json_t *json, const char *path);
const char *text_at(json_t *json, const char *path);
// The codes of an object's findings, in order, with spaces between.
const char *codes_of(json_t *holder);

struct card card_named(const char *name);
const struct toolchain *the_toolchain(void);
// With its spec loaded. The caller frees it.
struct lab *lab_named(const char *name);

// For TEST_UNLESS.
const char *lacks_gpu(void);
const char *lacks_gnuplot(void);
const char *lacks_confinement(void);

#endif
