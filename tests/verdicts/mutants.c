// Grades mutants of each kernel's reference and alternatives on the simulator, and prints the
// results as CSV. It exits with 1 if a mutant is neither caught nor listed as harmless. Usage:
// mutants [--list] [--sample N] [--seed N] [--harmless FILE] [WORD...]
#include <stdio.h>

#include "common/failure.h"
#include "common/ordering.h"
#include "grader/output/csv.h"
#include "grader/toolchain/kit.h"
#include "tests/verdicts/answers.h"
#include "tests/verdicts/harmless.h"
#include "tests/verdicts/mutation.h"
#include "tests/verdicts/program.h"

enum { LEAST_IN_FULL_RUN = 500 }; // mutants that compile, and differ from their originals

enum outcome { NOT_COMPILED, SAME_CODE, CAUGHT, UNDECIDED, SURVIVOR, OUTCOME_COUNT };
static const char *const outcome_names[OUTCOME_COUNT] = {"does-not-compile", "same-code", "caught",
                                                         "undecided", "survivor"};

struct mutant {
    struct mutation mutation;
    const struct answer *original;
    const struct task_result *result;
    enum outcome outcome;
};

static struct {
    gboolean only_lists;
    int sample_size; // 0 means all
    int seed;
    char *harmless_path;
    char **words;
} options = {.seed = 1};

static const GOptionEntry flags[] = {
    {"list", 0, 0, G_OPTION_ARG_NONE, &options.only_lists, "print the mutants, and grade none",
     NULL},
    {"sample", 0, 0, G_OPTION_ARG_INT, &options.sample_size, "grade only this many", "N"},
    {"seed", 0, 0, G_OPTION_ARG_INT, &options.seed, "of the sample and the inputs (1)", "N"},
    {"harmless", 0, 0, G_OPTION_ARG_FILENAME, &options.harmless_path, "another list", "FILE"},
    {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.words, NULL, "[WORD...]"},
    {0},
};

static int compare_draws(const void *a, const void *b) {
    return COMPARE(mutation_draw(((const struct mutant *)a)->mutation.name, options.seed),
                   mutation_draw(((const struct mutant *)b)->mutation.name, options.seed));
}

// The solutions have few fences and atomics, so those of the answers in tests/answers are mutated
// too.
static bool is_wanted(const struct mutant *mutant) {
    const char *const of_ordering[] = {"barriers", "fences", "atomics", NULL};
    const char *file = mutant->original->file;
    return !g_str_has_prefix(file, "tests/") ||
           (g_str_has_prefix(file, "tests/answers/") &&
            g_strv_contains(of_ordering, mutant->mutation.kind));
}

static GArray *choose_mutants(const GArray *originals) {
    GArray *mutants = g_array_new(false, false, sizeof(struct mutant));
    for (guint i = 0; i < originals->len; i++) {
        const struct answer *original = &g_array_index(originals, struct answer, i);
        if (original->task->kind != TASK_KERNEL)
            continue;
        g_autoptr(GArray) mutations = mutations_of(original->file, original->source);
        for (guint m = 0; m < mutations->len; m++) {
            const struct mutant mutant = {g_array_index(mutations, struct mutation, m),
                                          .original = original};
            if (is_chosen_by(mutant.mutation.name, options.words) && is_wanted(&mutant))
                g_array_append_val(mutants, mutant);
        }
    }
    if (options.sample_size > 0) {
        g_array_sort(mutants, compare_draws);
        g_array_set_size(mutants, MIN(mutants->len, (guint)options.sample_size));
    }
    return mutants;
}

static enum outcome outcome_of(const struct task_result *result) {
    if (findings_have(&result->findings, FINDING_COMPILE_ERROR) ||
        findings_have(&result->findings, FINDING_MISDECLARED_FUNCTION))
        return NOT_COMPILED;
    if (result->verdict == VERDICT_UNDECIDED)
        return UNDECIDED;
    return result->verdict == VERDICT_WRONG ? CAUGHT : SURVIVOR;
}

// Grades the mutants in full, since the counted and the timed case can also change a verdict.
// Returns the results that the mutants then point to.
static struct task_result *grade_mutants(GArray *mutants, const struct grader *grader,
                                         GError **error) {
    struct mutant *all = (struct mutant *)mutants->data;
    g_autofree struct submission *submissions = g_new0(struct submission, mutants->len);
    for (guint i = 0; i < mutants->len; i++)
        if (!submit_source(&submissions[i], all[i].original->task, all[i].mutation.source, grader,
                           error))
            return NULL;
    struct task_result *results = grade_all(grader, submissions, mutants->len);
    for (guint i = 0; i < mutants->len; i++) {
        all[i].result = &results[i];
        all[i].outcome = outcome_of(&results[i]);
    }
    return results;
}

// The code hash covers only the kernels, so it says nothing about a change to host code.
static bool may_be_same_code(const struct mutant *mutant) {
    return mutant->outcome == SURVIVOR && mutant->mutation.is_in_device_code;
}

// Sets apart the survivors that compile to the same code as their originals.
static bool find_same_code(GArray *mutants, const struct grader *grader, GError **error) {
    struct mutant *all = (struct mutant *)mutants->data;
    g_autoptr(GPtrArray) originals = g_ptr_array_new();
    g_autofree struct submission *submissions = g_new0(struct submission, mutants->len);
    g_autofree struct task *tasks = g_new0(struct task, mutants->len);
    for (guint i = 0; i < mutants->len; i++) {
        const struct answer *original = all[i].original;
        if (!may_be_same_code(&all[i]) || g_ptr_array_find(originals, original, NULL))
            continue;
        tasks[i] = task_without_speed(original->task);
        if (!submit_source(&submissions[originals->len], &tasks[i], original->source, grader,
                           error))
            return false;
        g_ptr_array_add(originals, (void *)original);
    }
    g_autofree struct task_result *results = grade_all(grader, submissions, originals->len);
    for (guint i = 0, found = 0; i < mutants->len; i++)
        if (may_be_same_code(&all[i]) && g_ptr_array_find(originals, all[i].original, &found) &&
            strcmp(all[i].result->code_hash, results[found].code_hash) == 0)
            all[i].outcome = SAME_CODE;
    return true;
}

// Returns the start of a mutant's row, which holds its line before and after the change.
static GString *start_row(const struct mutant *mutant) {
    GString *row = g_string_new(mutant->mutation.name);
    csv_add_text(row, mutant->mutation.changed_line);
    return row;
}

static int count_wrong_findings(const struct findings *findings) {
    int count = 0;
    for (size_t i = 0; i < findings->count; i++)
        count += finding_severity(findings->items[i].code) == SEVERITY_WRONG;
    return count;
}

static void print_rows(const GArray *mutants) {
    printf("file,rule,line,occurrence,changed_line,kind%s\n",
           options.only_lists ? "" : ",outcome,first_finding,wrong_findings,grading_s,message");
    for (guint i = 0; i < mutants->len; i++) {
        const struct mutant *mutant = &g_array_index(mutants, struct mutant, i);
        const struct task_result *result = mutant->result;
        g_autoptr(GString) row = start_row(mutant);
        csv_add_text(row, mutant->mutation.kind);
        if (result) {
            csv_add_text(row, outcome_names[mutant->outcome]);
            csv_add_text(row, first_finding_of(result));
            csv_add_number(row, count_wrong_findings(&result->findings));
            g_string_append_printf(row, ",%.1f",
                                   result->compile_s + result->simulate_s + result->predict_s);
            csv_add_text(row, result->findings.count > 0 ? result->findings.items[0].message
                                                         : result->failure);
        }
        puts(row->str);
    }
    fflush(stdout);
}

// Prints each mutant that got through and is not listed, as a row of the list that lacks only its
// reason, and returns their number. Removes the listed ones from `harmless`.
static int report_unlisted(const GArray *mutants, GPtrArray *harmless) {
    int count = 0;
    for (guint i = 0; i < mutants->len; i++) {
        const struct mutant *mutant = &g_array_index(mutants, struct mutant, i);
        if (mutant->outcome < UNDECIDED ||
            g_ptr_array_remove(harmless, (char *)mutant->mutation.name))
            continue;
        g_autoptr(GString) row = start_row(mutant);
        fprintf(stderr, "%s: %s,\n", outcome_names[mutant->outcome], row->str);
        count++;
    }
    return count;
}

// Prints the rows that the words choose but that no mutant needed, and returns their number.
static int report_stale(const GPtrArray *unused) {
    int count = 0;
    for (guint i = 0; i < unused->len; i++) {
        if (!is_chosen_by(unused->pdata[i], options.words))
            continue;
        fprintf(stderr, "stale: %s\n", (const char *)unused->pdata[i]);
        count++;
    }
    return count;
}

// Prints what is wrong and the totals on stderr, and returns whether the run passes.
static bool judge(const GArray *mutants, GPtrArray *harmless) {
    const int unlisted = report_unlisted(mutants, harmless);
    const int stale = options.sample_size > 0 ? 0 : report_stale(harmless);
    int counts[OUTCOME_COUNT] = {0};
    for (guint i = 0; i < mutants->len; i++)
        counts[g_array_index(mutants, struct mutant, i).outcome]++;
    fprintf(stderr, "mutants %u", mutants->len);
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        fprintf(stderr, ", %s %d", outcome_names[outcome], counts[outcome]);
    fprintf(stderr, "; not listed as harmless %d, stale rows %d\n", unlisted, stale);
    const bool is_too_small =
        options.sample_size == 0 && !options.words &&
        counts[CAUGHT] + counts[UNDECIDED] + counts[SURVIVOR] < LEAST_IN_FULL_RUN;
    if (is_too_small)
        fprintf(stderr, "fewer than %d compile to new code\n", LEAST_IN_FULL_RUN);
    return unlisted == 0 && stale == 0 && !is_too_small;
}

static bool grade_and_judge(GArray *mutants, GError **error) {
    g_autofree char *usual = kit_path("tests/verdicts/harmless.csv");
    g_autoptr(GPtrArray) harmless =
        harmless_read(options.harmless_path ? options.harmless_path : usual, error);
    struct grader *grader = harmless ? grader_open(BACKEND_SIM, options.seed, error) : NULL;
    if (!grader)
        return false;
    g_autofree struct task_result *results = grade_mutants(mutants, grader, error);
    const bool ok = results && find_same_code(mutants, grader, error);
    grader_close(grader);
    if (ok)
        print_rows(mutants);
    return ok && judge(mutants, harmless);
}

// Returns whether the run passes. Sets the error only if it could not be carried out.
static bool run(GError **error) {
    if (options.sample_size < 0 || options.seed < 0)
        return fail(error, "--sample and --seed cannot be negative");
    g_autoptr(GPtrArray) labs = labs_open((const char *[]){NULL}, error);
    g_autoptr(GArray) originals = g_array_new(false, false, sizeof(struct answer));
    if (!labs || !add_solutions(originals, labs, error) ||
        !add_test_answers(originals, labs, error))
        return false;
    g_autoptr(GArray) mutants = choose_mutants(originals);
    if (mutants->len == 0)
        return fail(error, "no mutant's name has any of these words. --list shows the names");
    if (!options.only_lists)
        return grade_and_judge(mutants, error);
    print_rows(mutants);
    return true;
}

int main(int argc, char **argv) {
    return verdicts_main(argc, argv, flags, run);
}
