#include "grader/class/mark.h"

#include <math.h>

#include "grader/grading/course/dates.h"
#include "grader/grading/report/grade_report.h"
#include "grader/grading/result/score.h"

// The state of one student's mark while a lab is being added to it.
struct marking {
    struct mark *mark;
    const struct class *class;
    const struct lab *lab;
    struct points *lab_points;
    size_t task_index; // among all the course's tasks
    bool is_set;       // the instructor set the lab's points, so the tasks' points do not count
};

const char *mark_status_name(enum mark_status status) {
    static const char *const names[] = {[MARK_FINAL] = "final",
                                        [MARK_PENDING] = "pending",
                                        [MARK_UNGRADED] = "ungraded",
                                        [MARK_HELD] = "held"};
    return names[status];
}

static void raise_status(struct mark *mark, enum mark_status status) {
    mark->status = MAX(mark->status, status);
}

// Returns the student's row that sets the lab's points, or the whole mark if `lab` is NULL. Returns
// NULL if there is no such row.
static const struct adjustment *row_setting(const struct student *student, const struct lab *lab) {
    for (guint i = 0; i < student->adjustments->len; i++) {
        const struct adjustment *row = student->adjustments->pdata[i];
        if (row->lab == lab && !isnan(row->points))
            return row;
    }
    return NULL;
}

static void note_unknown_lateness(struct mark *mark, const struct task_version *version) {
    raise_status(mark, MARK_PENDING);
    sentences_add(
        mark->troubles,
        "%s The points of upload %d wait for a row in adjustments.csv with id = %s, upload "
        "= %d, and `days_late` or `submitted`.",
        version->lateness.cause, version->upload->number, mark->student->id,
        version->upload->number);
}

static void note_assumed_lateness(struct mark *mark, const struct lateness *lateness) {
    if (lateness->general_id)
        sentences_add(mark->assumptions,
                      "%s In adjustments.csv, give `days_late` or `submitted` for single students, "
                      "and `days_late` for all others in a row with id = %s.",
                      lateness->cause, lateness->general_id);
    else
        sentences_add(mark->assumptions,
                      "%s To confirm or change that, give the student's "
                      "`days_late` in adjustments.csv.",
                      lateness->cause);
}

// Adds the version's points, minus its late penalty, to the total. `what` names the work.
static void add_after_lateness(const struct marking *marking, const struct task_version *version,
                               const char *what) {
    struct mark *mark = marking->mark;
    const struct lateness *lateness = &version->lateness;
    const double penalty = version->points.earned * (1 - lateness->kept_share);
    mark->total.earned += version_sure_points(version);
    if (version->points.earned + version->points.pending == 0)
        return;
    mark->days_late = fmax(mark->days_late, lateness->days);
    mark->late_penalty += penalty;
    GDateTime *due = course_terms(marking->class->course, marking->lab)->due;
    g_autofree char *deadline = due ? date_as_text(due) : g_strdup("the deadline");
    if (lateness->kept_share < 1)
        sentences_add(mark->reckoning,
                      "%s came after %s. Days late: %s%g. That costs %g%%, or %.4g points.", what,
                      deadline, lateness->certainty == LATENESS_UNKNOWN ? "at least " : "",
                      lateness->days, 100 * (1 - lateness->kept_share), penalty);
    if (lateness->certainty == LATENESS_ASSUMED)
        note_assumed_lateness(mark, lateness);
}

// Adds, as pending, the points that any version may still earn beyond those of the first version,
// with the reasons why they are pending.
static void add_open_points(const struct marking *marking, const struct task_version *versions,
                            guint count) {
    struct mark *mark = marking->mark;
    double most = 0, most_before_lateness = 0;
    for (const struct task_version *version = versions; version < versions + count; version++) {
        const double points = version->points.earned + version->points.pending;
        most_before_lateness = fmax(most_before_lateness, points);
        most = fmax(most, points * version->lateness.kept_share);
        raise_status(mark, version->status);
        if (version->trouble)
            sentences_add(mark->troubles, "%s", version->trouble);
        if (version->upload && version->lateness.certainty == LATENESS_UNKNOWN && points > 0)
            note_unknown_lateness(mark, version);
    }
    mark->total.pending += most - version_sure_points(versions);
    marking->lab_points->earned += versions->points.earned;
    marking->lab_points->pending += most_before_lateness - versions->points.earned;
}

static void note_conditions(struct conditions *best, const struct conditions *conditions) {
    if (!best->toolkit[0] || (conditions->on_gpu && !best->on_gpu))
        *best = *conditions;
    if (conditions->lacks_confinement[0])
        memcpy(best->lacks_confinement, conditions->lacks_confinement,
               sizeof best->lacks_confinement);
}

static void mark_task(struct marking *marking, const struct task *task) {
    struct mark *mark = marking->mark;
    g_autofree struct stored_grade *grade = g_new(struct stored_grade, 1);
    g_autoptr(GArray) all = versions_of(grade, marking->class, mark->student, task);
    const struct task_version *versions = (const struct task_version *)all->data;
    mark->results[marking->task_index] = grade->result;
    mark->files[marking->task_index++] = (struct counted_file){versions->delivery, grade->likeness};
    note_conditions(&mark->conditions, &grade->conditions);
    marking->lab_points->most += versions->points.most;
    for (guint i = 0; i < all->len; i++) {
        if (versions[i].delivery)
            sentences_add(mark->remarks, "%s", versions[i].delivery->remark);
        mark->waits_for_gpu |= !marking->is_set && versions[i].status == MARK_PENDING;
    }
    if (marking->is_set)
        return;
    const char *what = text_keep_format("%s/%s", task->lab->name, task->file);
    g_autoptr(GPtrArray) files = class_files_for(marking->class, task, mark->student);
    if (files->len > 1 && versions->delivery && *versions->delivery->stored)
        sentences_add(mark->reckoning, "Of %u versions of %s, the one that earns most counts.",
                      files->len, what);
    if (grade->is_doubtful)
        sentences_add(mark->remarks,
                      "An earlier peaklab graded %s, and could take a fault of the machine for "
                      "this result. A regrade checks it.",
                      what);
    add_after_lateness(marking, versions, what);
    add_open_points(marking, versions, all->len);
}

static bool has_work(const struct upload *upload, const struct lab *lab) {
    for (size_t t = 0; t < lab->task_count; t++) {
        const struct delivery *one = upload_delivery(upload, lab->name, lab->tasks[t].file);
        if (one && (one->state >= DELIVERY_WORK || one->state == DELIVERY_HELD))
            return true;
    }
    return false;
}

// Adds the points that the instructor set for a lab. They take the lateness of the upload that the
// row names, or else of the student's earliest upload, so that no later upload lowers them.
static void mark_as_set(const struct marking *marking, const struct adjustment *row) {
    struct mark *mark = marking->mark;
    const struct lab *lab = marking->lab;
    g_autoptr(GPtrArray) uploads = uploads_least_late_first(marking->class, mark->student, lab);
    const struct upload *chosen = uploads->len > 0 ? uploads->pdata[0] : NULL, *worked = NULL;
    for (guint i = uploads->len; i-- > 0;) {
        const struct upload *upload = uploads->pdata[i];
        chosen = upload->number == row->upload ? upload : chosen;
        worked = has_work(upload, lab) ? upload : worked;
    }
    const struct task_version version = {
        chosen, .lateness = lateness_of(marking->class, mark->student, lab, chosen),
        .points.earned = row->points};
    if (chosen && worked && isnan(row->upload) &&
        lateness_of(marking->class, mark->student, lab, worked).kept_share <
            version.lateness.kept_share)
        sentences_add(
            mark->assumptions,
            "The `points` for %s have the lateness of the student's first upload, but that "
            "lab came later. In their row, give upload = %d to keep that, or upload = %d "
            "for the penalty.",
            lab->name, chosen->number, worked->number);
    sentences_add(mark->reckoning, "The instructor has set %s to %g points.", lab->name,
                  row->points);
    add_after_lateness(marking, &version, lab->name);
    add_open_points(marking, &version, 1);
}

// Adds the points for written answers. As for a task, the version that earns most after its own
// late penalty counts.
static void mark_written(const struct marking *marking, double most) {
    struct mark *mark = marking->mark;
    const struct lab *lab = marking->lab;
    g_autoptr(GArray) written = written_versions(marking->class, mark->student, lab);
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct task_version));
    for (guint i = 0; i < written->len; i++) {
        const struct written_version *one = &g_array_index(written, struct written_version, i);
        struct task_version version = {
            one->upload, .lateness = lateness_of(marking->class, mark->student, lab, one->upload),
            .points = {one->points, .most = most}};
        if (isnan(one->points)) {
            version.points = (struct points){.pending = most, .most = most};
            version.status = MARK_PENDING;
        }
        versions_add(all, version);
    }
    const struct task_version *versions = (const struct task_version *)all->data;
    if (versions->status == MARK_FINAL)
        sentences_add(mark->reckoning, "The written answers to %s earn %g of %g.", lab->name,
                      versions->points.earned, most);
    for (guint i = 0; i < all->len; i++)
        if (versions[i].status == MARK_PENDING) {
            mark->waits_for_written = true;
            sentences_add(mark->reckoning, "Written answers to %s, out of %g, are not marked yet.",
                          lab->name, most);
        }
    add_after_lateness(marking, versions, text_keep_format("%s/" NOTES_FILE, lab->name));
    add_open_points(marking, versions, all->len);
}

static void mark_lab(struct marking *marking) {
    struct mark *mark = marking->mark;
    const struct lab *lab = marking->lab;
    const struct adjustment *set = row_setting(mark->student, lab);
    marking->is_set = set != NULL;
    for (size_t t = 0; t < lab->task_count; t++)
        mark_task(marking, &lab->tasks[t]);
    const double written = course_terms(marking->class->course, lab)->written_points;
    marking->lab_points->most += written;
    mark->total.most += marking->lab_points->most;
    if (set)
        mark_as_set(marking, set);
    else if (written > 0)
        mark_written(marking, written);
    if (extension_days(mark->student, lab) > 0)
        sentences_add(mark->reckoning, "Extension for %s, in days: %g.", lab->name,
                      extension_days(mark->student, lab));
}

static bool is_taken(const struct student *student, const struct adjustment *pick) {
    for (guint u = 0; u < student->uploads->len; u++) {
        const struct upload *upload = student->uploads->pdata[u];
        for (guint i = 0; i < upload->deliveries->len; i++) {
            const struct delivery *one = upload->deliveries->pdata[i];
            if (*one->file && strcmp(one->from, pick->file) == 0 &&
                (!pick->lab || strcmp(one->lab, pick->lab->name) == 0))
                return true;
        }
    }
    return false;
}

// Sets the mark to held if the work may be another student's, or if a file that the instructor
// picked cannot be used.
static void check_is_clear(struct mark *mark) {
    const struct student *student = mark->student;
    const guint before = mark->troubles->len;
    sentences_add_all(mark->troubles, student->doubts);
    for (guint i = 0; i < student->adjustments->len; i++) {
        const struct adjustment *row = student->adjustments->pdata[i];
        if (*row->file && !is_taken(student, row) && !(row->lab && row_setting(student, row->lab)))
            sentences_add(mark->troubles,
                          "%s, which adjustments.csv picks, is no .cu, .c or .cpp file that is "
                          "stored for this student, or %s.",
                          row->file, row->lab ? "fits no task" : "needs its `lab` named");
    }
    if (mark->troubles->len > before)
        raise_status(mark, MARK_HELD);
}

static void add_remarks(struct mark *mark) {
    const struct student *student = mark->student;
    if (student->uploads->len == 0)
        sentences_add(mark->remarks, "No download has anything from this student.");
    for (guint u = 0; u < student->uploads->len; u++) {
        const struct upload *upload = student->uploads->pdata[u];
        sentences_add_all(mark->remarks, upload->remarks);
        for (guint i = 0; i < upload->deliveries->len; i++) {
            const struct delivery *one = upload->deliveries->pdata[i];
            if (!*one->file)
                sentences_add(mark->remarks, "%s", one->remark);
        }
    }
}

// Replaces the mark with the instructor's points. This makes it final, with no late penalty.
static void set_whole_mark(struct mark *mark, double points) {
    mark->total = (struct points){points, .most = mark->total.most};
    mark->status = MARK_FINAL;
    mark->days_late = mark->late_penalty = 0;
    mark->waits_for_gpu = mark->waits_for_written = false;
    g_ptr_array_set_size(mark->troubles, 0);
    g_ptr_array_set_size(mark->assumptions, 0);
    g_ptr_array_set_size(mark->reckoning, 0);
    sentences_add(mark->reckoning, "The instructor has set the mark to %g points.", points);
}

static void apply_additions(struct mark *mark) {
    const GPtrArray *rows = mark->student->adjustments;
    for (guint i = 0; i < rows->len; i++) {
        const struct adjustment *row = rows->pdata[i];
        if (!isnan(row->add)) {
            mark->added += row->add;
            g_ptr_array_add(mark->reckoning,
                            (void *)text_keep_format("The instructor adds %+g points.", row->add));
        }
        if (*row->note)
            sentences_add(mark->reckoning, "From the instructor: %s", row->note);
    }
    mark->total.earned = fmax(0, mark->total.earned + mark->added);
}

struct mark mark_of(const struct class *class, const struct student *student) {
    const struct course *course = class->course;
    struct mark mark = {student,
                        .labs = g_new0(struct points, course->labs->len),
                        .results = g_new(struct task_result, class->tasks->len),
                        .files = g_new(struct counted_file, class->tasks->len),
                        .reckoning = g_ptr_array_new(),
                        .remarks = g_ptr_array_new(),
                        .troubles = g_ptr_array_new(),
                        .assumptions = g_ptr_array_new()};
    struct marking marking = {&mark, .class = class};
    for (guint i = 0; i < course->labs->len; i++) {
        marking.lab = course->labs->pdata[i];
        marking.lab_points = &mark.labs[i];
        mark_lab(&marking);
    }
    check_is_clear(&mark);
    add_remarks(&mark);
    const struct adjustment *whole = row_setting(student, NULL);
    if (whole && !student->has_doubtful_row)
        set_whole_mark(&mark, whole->points);
    apply_additions(&mark);
    mark.conditions.seed = SECRET_SEED;
    mark.total.earned = round(100 * mark.total.earned) / 100;
    mark.total.pending = round(100 * mark.total.pending) / 100;
    return mark;
}

void mark_clear(struct mark *mark) {
    g_free(mark->labs);
    g_free(mark->results);
    g_free(mark->files);
    g_ptr_array_unref(mark->reckoning);
    g_ptr_array_unref(mark->remarks);
    g_ptr_array_unref(mark->troubles);
    g_ptr_array_unref(mark->assumptions);
}
