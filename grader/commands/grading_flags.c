#include "grader/commands/grading_flags.h"

#include "common/failure.h"
#include "grader/grading/score.h"

bool backend_from_flags(enum backend *out, const struct arguments *arguments, GError **error) {
    const char *name = argument_text(arguments, "backend");
    if (!name)
        return true;
    *out = strcmp(name, "gpu") == 0 ? BACKEND_GPU : BACKEND_SIM;
    return *out == BACKEND_GPU || strcmp(name, "sim") == 0 ||
           fail(error, "--backend is gpu or sim, not \"%s\"", name);
}

struct grader *grader_from_flags(const struct arguments *arguments, enum backend usual,
                                 const GPtrArray *labs, GError **error) {
    enum backend backend = usual;
    uint64_t seed = g_random_int();
    if (!backend_from_flags(&backend, arguments, error) ||
        !argument_number(&seed, arguments, "seed", 0, INT64_MAX, error))
        return NULL;
    struct grader *grader = grader_open(backend, seed, error);
    for (guint i = 0; grader && i < labs->len; i++)
        if (!lab_load_spec(labs->pdata[i], grader->toolchain, error))
            g_clear_pointer(&grader, grader_close);
    return grader;
}

struct grader *grader_for_course(const struct arguments *arguments, const struct course *course,
                                 GError **error) {
    if (course->has_seed && argument_text(arguments, "seed")) {
        fail(error, "the course file sets the seed, so --seed cannot");
        return NULL;
    }
    const bool is_off = argument_text(arguments, "course") && !course_wants_speed(course);
    struct grader *grader =
        grader_from_flags(arguments, is_off ? BACKEND_SIM : BACKEND_BEST, course->labs, error);
    if (grader && course->has_seed)
        grader->conditions.seed = course->seed;
    return grader;
}

static void clear_submission(void *submission) {
    g_free(((struct submission *)submission)->path);
}

GArray *submissions_new(void) {
    GArray *submissions = g_array_new(false, false, sizeof(struct submission));
    g_array_set_clear_func(submissions, clear_submission);
    return submissions;
}

void submissions_add(GArray *submissions, const struct task *task, const char *path) {
    const struct submission submission = {task, g_strdup(path)};
    g_array_append_val(submissions, submission);
}

void submissions_add_folder(GArray *submissions, const struct lab *lab, const char *folder) {
    for (size_t i = 0; i < lab->task_count; i++) {
        g_autofree char *path = g_build_filename(folder, lab->tasks[i].file, NULL);
        submissions_add(submissions, &lab->tasks[i], path);
    }
}

struct task_result *grade_submissions(const struct grader *grader, const GArray *submissions) {
    return grade_all(grader, (const struct submission *)submissions->data, submissions->len);
}

struct task_result *grade_for_course(const struct grader *grader, const struct course *course,
                                     const GArray *submissions) {
    struct task_result *results = grade_submissions(grader, submissions);
    for (guint i = 0; i < submissions->len; i++)
        course_score(&results[i], course, g_array_index(submissions, struct submission, i).task);
    return results;
}

enum exit_status status_of_results(const struct task_result *results, size_t count) {
    enum exit_status status = EXIT_PASSED;
    for (const struct task_result *result = results; result < results + count; result++) {
        if (result_is_incomplete(result))
            return EXIT_FAILED;
        if (result->verdict == VERDICT_WRONG || points_were_lost(result->score.total))
            status = EXIT_FELL_SHORT;
    }
    return status;
}
