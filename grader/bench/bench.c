#include "grader/bench/bench.h"

#include "common/failure.h"
#include "common/text.h"
#include "grader/bench/gpu_run.h"
#include "grader/bench/peer.h"
#include "grader/grading/lab/entry.h"
#include "grader/grading/stages/stages.h"
#include "grader/peak/probe.h"
#include "grader/process/isolate.h"
#include "grader/process/progress.h"
#include "grader/process/scratch.h"
#include "grader/toolchain/compiled.h"
#include "grader/toolchain/kit.h"
#include "grader/toolchain/kit_program.h"

// The simulated card has so few SMs that small cases fill it. A kernel's host code then makes the
// same choices as it would for large cases on a real card.
enum { SIMULATED_SMS = 2 };

static const struct card *card_of(const struct grader *grader) {
    return grader->conditions.on_gpu ? &grader->gpu.card : &grader->default_card;
}

static void skip_if_card_cannot(struct record_result *result, struct architecture needed,
                                const struct card *card) {
    const struct task *task = result->record->task;
    if (!architecture_runs_on(needed, card->capability))
        text_format(result->skipped, sizeof result->skipped,
                    "it needs sm_%d%s, and the %s is sm_%d", needed.capability,
                    needed.is_exclusive ? "" : " or later", card->name, card->capability);
    else if (task && !task_runs_on(task, card))
        text_format(result->skipped, sizeof result->skipped, "the %s has no tensor cores",
                    card->name);
    for (size_t i = 0; i < result->row_count && result->skipped[0]; i++) {
        result->rows[i].state = ROW_SKIPPED;
        text_copy(result->rows[i].note, sizeof result->rows[i].note, result->skipped);
    }
}

// Makes the result own the allocation, and returns the allocation.
static void *keep(struct bench_result *out, void *allocation) {
    g_ptr_array_add(out->allocations, allocation);
    return allocation;
}

static void add_result(struct bench_result *out, const struct record_result *result) {
    out->records = g_renew(struct record_result, out->records, out->record_count + 1);
    out->records[out->record_count++] = *result;
}

// Returns a new list that has the cases of both lists. The second may be NULL.
static struct spec_case *join_cases(const struct spec_case *first, const struct spec_case *second) {
    GArray *cases = g_array_new(true, true, sizeof *first);
    for (; first->group; first++)
        g_array_append_vals(cases, first, 1);
    for (; second && second->group; second++)
        g_array_append_vals(cases, second, 1);
    return (void *)g_array_free(cases, false);
}

static const struct task *task_of(const struct record *record, const struct lab *lab) {
    for (const struct task *task = lab->tasks; task < lab->tasks + lab->task_count; task++)
        if (!record->task_name || strcmp(task->name, record->task_name) == 0)
            return task;
    return NULL;
}

// Completes a record kernel from the lab whose task it does.
static bool take_lab(struct record *record, struct bench_result *out, const struct grader *grader,
                     GError **error) {
    struct lab *lab = kit_check_has_sources("running the record kernels", error)
                          ? lab_open(record->lab, error)
                          : NULL;
    if (!lab)
        return false;
    g_ptr_array_add(out->labs, lab);
    if (!lab_load_spec(lab, grader->toolchain, error))
        return false;
    const struct task *task = task_of(record, lab);
    if (!task)
        return fail(error, "lab %s has no task for %s", lab->name, record->file);
    record_take_task(record, task);
    struct spec_task *spec = keep(out, g_memdup2(record->spec, sizeof *spec));
    spec->checked = keep(
        out, join_cases(record->checked ? record->checked : spec->checked, record->also_checked));
    record->spec = spec;
    return true;
}

static bool choose_records(struct bench_result *out, const struct bench_request *request,
                           GError **error) {
    const struct grader *grader = request->grader;
    out->labs = g_ptr_array_new_with_free_func((GDestroyNotify)lab_free);
    for (const struct record *listed = records; listed->rows[0].name; listed++) {
        struct record *record = keep(out, g_memdup2(listed, sizeof *listed));
        struct record_result result = {record, .path = request->path};
        for (const struct row *row = record->rows; row->name; row++)
            if (row_is_chosen(row, request->names))
                result.rows[result.row_count++].row = row;
        if (result.row_count == 0 || (!record->file && !grader->conditions.on_gpu))
            continue;
        if (record->lab && !take_lab(record, out, grader, error))
            return false;
        if (record->file)
            skip_if_card_cannot(&result, architecture_of_kit_file(record->file), card_of(grader));
        add_result(out, &result);
    }
    return out->record_count > 0 || fail(error, "the fma and tensor rows need a GPU");
}

// Adds the task's reference or starter, with one row that is named like 05/triad.
static void add_task(struct bench_result *out, const struct task *task,
                     const struct bench_request *request) {
    const char *lab = task->lab->name;
    const bool is_reference = request->subject == BENCH_REFERENCES;
    struct record *record = keep(out, g_new0(struct record, 1));
    record_take_task(record, task);
    const char *folder = is_reference ? task->lab->solution_folder : task->lab->folder;
    record->file = kit_relative(keep(out, g_build_filename(folder, task->file, NULL)));
    record->rows[0].name =
        keep(out, g_strdup_printf("%.*s/%s", (int)strcspn(lab, "-"), lab, task->name));
    record->rows[0].target = is_reference ? task->peer_target : 0;
    struct record_result result = {record, .row_count = 1, .rows = {{.row = record->rows}}};
    skip_if_card_cannot(&result, task->architecture, card_of(request->grader));
    add_result(out, &result);
}

static bool choose_tasks(struct bench_result *out, const struct bench_request *request,
                         GError **error) {
    out->labs =
        kit_check_has_sources("bench --labs", error) ? labs_open(request->names, error) : NULL;
    if (!out->labs)
        return false;
    for (guint i = 0; i < out->labs->len; i++) {
        struct lab *lab = out->labs->pdata[i];
        if (!lab_load_spec(lab, request->grader->toolchain, error))
            return false;
        for (const struct task *task = lab->tasks; task < lab->tasks + lab->task_count; task++)
            if (rubric_grades_speed(&task->rubric))
                add_task(out, task, request);
    }
    return out->record_count > 0 || fail(error, "no task of those labs is graded on speed");
}

// Compiles the user's replacement for a record kernel, and returns the build's folder. The file is
// the user's own, so its compile errors are findings, and it is not cached.
static char *build_own_file(struct record_result *result, const struct entry_point *entry,
                            const struct grader *grader, GError **error) {
    g_autofree char *home = g_path_get_dirname(result->path);
    const struct build build = {.sources = (const char *[]){result->path, NULL},
                                .include_folders = (const char *[]){home, kit_root(), NULL},
                                .capability = card_of(grader)->capability,
                                .entry = entry,
                                .is_trusted = true};
    g_autofree char *folder = scratch_new_folder(error);
    return folder && compile(&result->checks.findings, folder, &build, grader->toolchain, error)
               ? g_steal_pointer(&folder)
               : NULL;
}

static bool build(struct record_result *result, const struct grader *grader, GError **error) {
    struct entry_point entry = entry_point_new(result->record->spec);
    g_autofree char *folder =
        result->path ? build_own_file(result, &entry, grader, error)
                     : kit_build(result->record->file, &entry, card_of(grader)->capability,
                                 grader->toolchain, error);
    entry_point_clear(&entry);
    if (folder && result->checks.findings.count == 0)
        g_strlcpy(result->folder, folder, sizeof result->folder);
    return folder != NULL;
}

static bool simulate(struct record_result *result, const struct grader *grader, GError **error) {
    struct card card = grader->default_card;
    card.sm_count = MAX(SIMULATED_SMS, result->record->simulated_sms);
    const struct task task = {.spec = result->record->spec};
    struct task_job job = {grader, &task, &card, .sim_threads = SIMULATED_SMS};
    g_strlcpy(job.folder, result->folder, sizeof job.folder);
    const bool ok = sim_check_stage(&job, error);
    result->checks = job.result;
    return ok;
}

static void build_probes(const struct record_result *result, const struct grader *grader) {
    const char *names[MOST_ROWS + 1] = {NULL};
    for (size_t i = 0; i < result->row_count; i++)
        names[i] = result->rows[i].row->name;
    probes_prepare(names, card_of(grader), grader->toolchain);
}

// Does the work for one record kernel that needs no GPU: compiling, and any simulating. Several
// records can be prepared at once.
static bool prepare(void *state, G_GNUC_UNUSED size_t index, const void *context, GError **error) {
    struct record_result *result = state;
    const struct record *record = result->record;
    const struct grader *grader = context;
    if (!record->spec)
        build_probes(result, grader);
    if (!record->spec || result->skipped[0])
        return true;
    if (!build(result, grader, error))
        return false;
    if (!grader->conditions.on_gpu)
        return !result->folder[0] || simulate(result, grader, error);
    return peer_prepare(record, card_of(grader)->capability, grader->toolchain, error);
}

static void conclude(void *state, G_GNUC_UNUSED size_t index, G_GNUC_UNUSED const void *context,
                     const char *failure) {
    struct task_result *checks = &((struct record_result *)state)->checks;
    if (failure)
        text_copy(checks->failure, sizeof checks->failure, failure);
    checks->verdict = verdict_of(checks);
}

static bool is_waiting(const struct record_result *result) {
    const bool is_built = !result->record->spec || result->folder[0];
    return is_built && !result->checks.failure[0] && !result->has_had_gpu;
}

struct round {
    const struct grader *grader;
    size_t count;
};

// Times the waiting records one after another in one worker, since opening a GPU takes longer than
// most records do. Stops after a record with a finding, which may have corrupted the GPU's memory
// or lost its context.
static bool time_until_trouble(void *records_left, const void *context, GError **error) {
    const struct round *round = context;
    const struct grader *grader = round->grader;
    struct locked_gpu gpu;
    if (!locked_gpu_open(&gpu, &grader->gpu, grader->toolchain, error))
        return false;
    bool ok = true, is_sound = true;
    for (size_t i = 0; i < round->count && ok && is_sound; i++) {
        struct record_result *result = (struct record_result *)records_left + i;
        if (!is_waiting(result))
            continue;
        progress_show("Timing %s", result->record->file ? result->record->file : "the probes");
        result->has_had_gpu = true;
        ok = record_run_on_gpu(result, &gpu, grader, error);
        conclude(result, 0, NULL, NULL);
        is_sound = result->checks.findings.count == 0;
    }
    locked_gpu_close(&gpu);
    return ok;
}

// Times all the records, and starts a new worker whenever one stops early. A worker's failure is
// charged to the last record that it began. If it began none, the GPU is busy or cannot be opened,
// so the whole run fails.
static bool time_records(struct bench_result *out, const struct grader *grader, GError **error) {
    for (size_t first = 0; first < out->record_count; first++) {
        struct record_result *left = &out->records[first];
        if (!is_waiting(left))
            continue;
        const struct round round = {grader, out->record_count - first};
        g_autoptr(GError) failure = NULL;
        if (isolate_one(left, round.count * sizeof *left, time_until_trouble, &round, &failure))
            continue;
        if (!left->has_had_gpu)
            return fail(error, "%s", failure->message);
        struct record_result *last = &left[round.count - 1];
        while (!last->has_had_gpu)
            last--;
        conclude(last, 0, NULL, failure->message);
    }
    return true;
}

static bool check_request(const struct bench_result *result, const struct bench_request *request,
                          GError **error) {
    if (request->path && (result->record_count > 1 || !result->records[0].record->spec))
        return fail(error, "--file takes the place of one kernel, so name it: `peaklab bench "
                           "transpose --file FILE`");
    g_autofree char *text = request->path ? text_read(request->path, error) : NULL;
    return text || !request->path;
}

bool bench_run(struct bench_result *out, const struct bench_request *request, GError **error) {
    const struct grader *grader = request->grader;
    *out = (struct bench_result){.conditions = grader->conditions,
                                 .allocations = g_ptr_array_new_with_free_func(g_free)};
    const bool is_chosen = request->subject == BENCH_RECORDS ? choose_records(out, request, error)
                                                             : choose_tasks(out, request, error);
    if (!is_chosen || !check_request(out, request, error))
        return false;
    progress_show(grader->conditions.on_gpu ? "Compiling" : "Compiling and simulating");
    isolate_each(&(struct jobs){out->record_count, usable_processors(), out->records,
                                sizeof *out->records, grader, prepare, .done = conclude});
    const bool ok = !grader->conditions.on_gpu || time_records(out, grader, error);
    progress_clear();
    return ok;
}

void bench_result_clear(struct bench_result *result) {
    g_free(result->records);
    g_clear_pointer(&result->allocations, g_ptr_array_unref);
    g_clear_pointer(&result->labs, g_ptr_array_unref);
}
