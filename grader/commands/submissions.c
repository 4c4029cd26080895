#include "grader/commands/submissions.h"

#include "grader/grading/result/score.h"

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

void score_for_course(struct task_result *results, const struct course *course,
                      const GArray *submissions) {
    for (guint i = 0; i < submissions->len; i++)
        course_score(&results[i], course, g_array_index(submissions, struct submission, i).task);
}

enum exit_status status_of_results(const struct task_result *results, size_t count) {
    enum exit_status status = EXIT_PASSED;
    for (const struct task_result *result = results; result < results + count; result++) {
        const bool is_unclear = findings_have(&result->findings, FINDING_UNCLEAR_HANDIN);
        if (result_is_incomplete(result) && !is_unclear)
            return EXIT_FAILED;
        if (is_unclear || result->verdict == VERDICT_WRONG || points_were_lost(result->score.total))
            status = EXIT_FELL_SHORT;
    }
    return status;
}
