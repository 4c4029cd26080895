// Chooses, among the versions of one task in a student's uploads, the one that earns most after its
// own lateness.
#include "grader/class/mark.h"

#include <math.h>

#include "grader/grading/result/score.h"

static const double rounding_slack = 1e-6;

struct search {
    const struct class *class;
    const struct student *student;
    const struct task *task;
};

static void judge_grade(struct task_version *version, const struct task_result *result) {
    if (result->failure[0] && result->score.total.pending > 0) {
        version->status = MARK_UNGRADED;
        version->trouble = text_keep_format("%s of %s could not be graded: %s", result->task,
                                            result->lab, result->failure);
        return;
    }
    if (result->score.total.pending == 0)
        return;
    version->status = MARK_PENDING;
    if (result_is_incomplete(result))
        version->trouble = text_keep_format(
            "%s of %s uses what peaklab cannot run here. It needs a GPU, or a mark by hand.",
            result->task, result->lab);
    else if (result->speed.state == SPEED_NOISY)
        version->trouble =
            text_keep_format("The GPU was too noisy to time %s of %s.", result->task, result->lab);
}

static void judge_file(struct task_version *version, struct stored_grade *grade,
                       const struct search *search) {
    const struct task *task = search->task;
    if (stored_grade_read(grade, search->class, task, version->delivery->stored)) {
        judge_grade(version, &grade->result);
    } else if (search->class->changed_labs) {
        version->status = MARK_HELD;
        version->trouble = text_keep_format(
            "%s of %s is new, and waits for --regrade all, since the rules have changed.",
            task->name, task->lab->name);
    } else {
        version->status = MARK_UNGRADED;
        version->trouble =
            text_keep_format("%s of %s has not been graded yet.", task->name, task->lab->name);
    }
}

// Returns whether the instructor has to say which file is meant. An upload with no source at all is
// unclear only if the other uploads have none either. A picked file also settles the uploads that
// were read before its own, since the instructor has seen those.
static bool is_unclear(const struct search *search, const struct upload *upload,
                       const struct delivery *delivery) {
    for (guint i = 0; i < search->student->uploads->len; i++) {
        const struct upload *other = search->student->uploads->pdata[i];
        const struct delivery *others =
            upload_delivery(other, search->task->lab->name, search->task->file);
        if (others && delivery->state == DELIVERY_NO_SOURCE && others->state != DELIVERY_NO_SOURCE)
            return false;
        if (others && others->state == DELIVERY_PICKED && other->number >= upload->number)
            return false;
    }
    return delivery->state == DELIVERY_HELD || delivery->state == DELIVERY_NO_SOURCE;
}

static void judge_absence(struct task_version *version, struct stored_grade *grade,
                          const struct search *search) {
    const struct task *task = search->task;
    const struct delivery *delivery = version->delivery;
    stored_grade_start(grade, search->class, task, "");
    if (version->upload && !delivery) {
        version->status = MARK_HELD;
        version->trouble =
            text_keep_format("%s/%s was not asked for when the download was read. Name it again.",
                             task->lab->name, task->file);
    } else if (delivery && is_unclear(search, version->upload, delivery)) {
        version->status = MARK_HELD;
    } else {
        findings_add(&grade->result.findings, FINDING_MISSING_FILE, NOWHERE,
                     "%s was not handed in.", task->file);
        grade->result.verdict = VERDICT_WRONG;
        course_score(&grade->result, search->class->course, task);
    }
}

static struct task_version version_in(struct stored_grade *grade, const struct search *search,
                                      const struct upload *upload) {
    const struct task *task = search->task;
    struct task_version version = {
        upload, upload ? upload_delivery(upload, task->lab->name, task->file) : NULL,
        .lateness = lateness_of(search->class, search->student, task->lab, upload)};
    if (version.delivery && *version.delivery->stored)
        judge_file(&version, grade, search);
    else
        judge_absence(&version, grade, search);
    version.points = grade->result.score.total;
    return version;
}

double version_sure_points(const struct task_version *version) {
    if (version->lateness.certainty == LATENESS_UNKNOWN)
        return 0;
    return version->points.earned * version->lateness.kept_share;
}

// Returns the most points that the version could earn, after the late penalty. A measured speed can
// also raise the points for efficiency, so any pending file may earn full points.
static double most_points(const struct task_version *version) {
    const struct points *points = &version->points;
    const double most =
        points->pending > 0 ? fmax(points->most, points->earned + points->pending) : points->earned;
    return most * version->lateness.kept_share;
}

static bool has_work(const struct task_version *version) {
    return version->delivery && version->delivery->state >= DELIVERY_WORK;
}

// Returns whether `a` should count instead of `b`. If both earn the same, prefers the version that
// better explains the mark: one with work in it, then the less late, the more certain, the newer.
static bool is_better(const struct task_version *a, const struct task_version *b) {
    const double differences[] = {
        version_sure_points(a) - version_sure_points(b),
        most_points(a) - most_points(b),
        has_work(a) - has_work(b),
        b->lateness.days - a->lateness.days,
        (int)b->lateness.certainty - (int)a->lateness.certainty,
        a->upload && b->upload ? a->upload->number - b->upload->number : 0,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        if (fabs(differences[i]) > rounding_slack)
            return differences[i] > 0;
    return true;
}

bool versions_add(GArray *versions, struct task_version version) {
    const bool is_best =
        versions->len == 0 || is_better(&version, (const struct task_version *)versions->data);
    g_array_insert_val(versions, is_best ? 0 : versions->len, version);
    const double sure = version_sure_points((const struct task_version *)versions->data);
    for (guint i = versions->len; i-- > 1;)
        if (most_points(&g_array_index(versions, struct task_version, i)) <= sure + rounding_slack)
            g_array_remove_index(versions, i);
    return is_best;
}

GArray *versions_of(struct stored_grade *counted, const struct class *class,
                    const struct student *student, const struct task *task) {
    const struct search search = {class, student, task};
    GArray *versions = g_array_new(false, false, sizeof(struct task_version));
    g_autofree struct stored_grade *grade = g_new(struct stored_grade, 1);
    for (guint i = 0; i < MAX(student->uploads->len, 1); i++) {
        const struct upload *upload = student->uploads->len ? student->uploads->pdata[i] : NULL;
        if (versions_add(versions, version_in(grade, &search, upload)))
            *counted = *grade;
    }
    return versions;
}
