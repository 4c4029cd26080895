// Grades each right answer of the kit on several seeds, and prints a row of CSV for each answer. It
// exits with 1 if any verdict is not "right".
// Usage: right-answers [--seeds N] [--backend sim|gpu] [WORD...]
#include <stdio.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/output/csv.h"
#include "grader/process/scratch.h"
#include "tests/verdicts/answers.h"
#include "tests/verdicts/program.h"

// An answer, and how it has fared so far.
struct entrant {
    const struct answer *answer;
    struct task checked_task; // graded in place of the answer's task after the first seed
    int right_count;
    double grading_s;
};

static struct {
    int seed_count;
    char *backend;
    char **words;
} options = {.seed_count = 20};

static const GOptionEntry flags[] = {
    {"seeds", 0, 0, G_OPTION_ARG_INT, &options.seed_count, "grade on seeds 1 to N (20)", "N"},
    {"backend", 0, 0, G_OPTION_ARG_STRING, &options.backend, "sim, or also gpu (sim)", "NAME"},
    {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.words, NULL, "[WORD...]"},
    {0},
};

static bool enter(struct entrant *entrant, struct submission *submission,
                  const struct answer *answer, const struct grader *grader, GError **error) {
    if (!submit_source(submission, answer->task, answer->source, grader, error))
        return false;
    *entrant = (struct entrant){answer, .checked_task = task_without_speed(answer->task)};
    g_autofree char *folder = scratch_new_folder(error);
    submission->build_folder = text_keep(folder);
    return folder != NULL;
}

// Returns why a result does not count as right, or NULL if it does. A failure on the GPU leaves the
// simulator's verdict standing, so the verdict alone does not tell.
static const char *complaint_of(const struct task_result *result) {
    if (result->failure[0])
        return text_keep_format("not graded: %s", result->failure);
    if (result->verdict == VERDICT_RIGHT)
        return NULL;
    return text_keep_format("%s: %s: %s", result->verdict == VERDICT_WRONG ? "wrong" : "undecided",
                            first_finding_of(result), result->findings.items[0].message);
}

// Grades all the entrants on the grader's seed, and prints each complaint at once.
static void grade_round(struct entrant *entrants, struct submission *submissions, guint count,
                        const struct grader *grader) {
    g_autofree struct task_result *results = grade_all(grader, submissions, count);
    const int seed = (int)grader->conditions.seed;
    guint right_count = 0;
    for (guint i = 0; i < count; i++) {
        const struct task_result *result = &results[i];
        const char *complaint = complaint_of(result);
        if (complaint)
            fprintf(stderr, "%s, seed %d: %s\n", entrants[i].answer->file, seed, complaint);
        right_count += !complaint;
        entrants[i].right_count += !complaint;
        entrants[i].grading_s +=
            result->compile_s + result->simulate_s + result->predict_s + result->gpu_s;
        submissions[i].task = &entrants[i].checked_task;
    }
    fprintf(stderr, "seed %d: %u of %u are right\n", seed, right_count, count);
}

// Prints the rows, and returns whether every entrant was right on every seed.
static bool report(const struct entrant *entrants, guint count) {
    bool are_right = true;
    puts("file,seeds,right,grading_s");
    for (const struct entrant *entrant = entrants; entrant < entrants + count; entrant++) {
        g_autoptr(GString) file = g_string_new("");
        csv_add_text(file, entrant->answer->file);
        printf("%s,%d,%d,%.1f\n", file->str, options.seed_count, entrant->right_count,
               entrant->grading_s);
        are_right &= entrant->right_count == options.seed_count;
    }
    return are_right;
}

static bool grade_answers(const GArray *answers, struct grader *grader, GError **error) {
    g_autofree struct entrant *entrants = g_new0(struct entrant, answers->len);
    g_autofree struct submission *submissions = g_new0(struct submission, answers->len);
    guint count = 0;
    for (guint i = 0; i < answers->len; i++) {
        const struct answer *answer = &g_array_index(answers, struct answer, i);
        if (!is_chosen_by(answer->file, options.words))
            continue;
        if (!enter(&entrants[count], &submissions[count], answer, grader, error))
            return false;
        count++;
    }
    if (count == 0)
        return fail(error, "no answer's path has any of these words");
    for (int seed = 1; seed <= options.seed_count; seed++) {
        grader->conditions.seed = seed;
        grade_round(entrants, submissions, count, grader);
    }
    return report(entrants, count);
}

// Returns whether the run passes. Sets the error only if it could not be carried out.
static bool run(GError **error) {
    const bool on_gpu = g_strcmp0(options.backend, "gpu") == 0;
    if (options.backend && !on_gpu && strcmp(options.backend, "sim") != 0)
        return fail(error, "--backend is sim or gpu, not \"%s\"", options.backend);
    if (options.seed_count < 1)
        return fail(error, "--seeds is at least 1");
    g_autoptr(GPtrArray) labs = labs_open((const char *[]){NULL}, error);
    g_autoptr(GArray) answers = g_array_new(false, false, sizeof(struct answer));
    if (!labs || !add_solutions(answers, labs, error) || !add_test_answers(answers, labs, error))
        return false;
    struct grader *grader = grader_open(on_gpu ? BACKEND_GPU : BACKEND_SIM, 1, error);
    if (!grader)
        return false;
    const bool passes = grade_answers(answers, grader, error);
    grader_close(grader);
    return passes;
}

int main(int argc, char **argv) {
    return verdicts_main(argc, argv, flags, run);
}
