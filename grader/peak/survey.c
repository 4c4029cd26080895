#include "grader/peak/survey.h"

#include <math.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/peak/timed.h"
#include "grader/process/isolate.h"
#include "grader/process/progress.h"

// Closer together where cards have their ridges: from 40 to 400.
static const uint32_t sweep_fmas[SWEEP_POINTS] = {1,  2,   4,   8,   16,  32,  48,   64,
                                                  96, 128, 192, 256, 384, 512, 1024, 2048};
static const double shortest_sample_s = 0.1;

struct visit {
    const struct survey_request *request;
    const struct toolchain *toolchain;
    struct gpu_facts facts;
    struct station station;
};

static bool run_rows(struct survey *survey, const struct visit *visit, GError **error) {
    for (struct survey_row *row = survey->rows; row < survey->rows + survey->row_count; row++) {
        progress_show("Measuring %s", row->probe->name);
        if (!probe_run(&row->result, row->probe->name, &visit->station, visit->toolchain, error))
            return false;
    }
    return true;
}

static bool run_sweep(struct survey *survey, const struct visit *visit, GError **error) {
    progress_show("Sweeping across the ridge");
    struct timed timed;
    if (!timed_open(&timed, &sweep_probe, &visit->station, visit->toolchain, error))
        return false;
    for (size_t i = 0; i < SWEEP_POINTS; i++) {
        timed.workload.job.steps = sweep_fmas[i];
        survey->points[survey->point_count++] =
            (struct sweep_point){sweep_fmas[i], timed_measure(&timed)};
    }
    return timed_close(&timed, error);
}

// The mean of timed runs until `end_s`. The sensors are then read while one more run, which is not
// timed, keeps the card as busy.
static struct sustain_sample take_sample(struct timed *timed, GTimer *timer, double end_s) {
    double time_s = 0, megacycles = 0;
    int runs = 0;
    do {
        const struct reading reading = timed_run(timed);
        time_s += reading.time_s;
        megacycles += reading.time_s * reading.clock_mhz;
        runs++;
    } while (g_timer_elapsed(timer, NULL) < end_s && !timed->workload.status);
    workload_reset(&timed->workload);
    workload_queue(&timed->workload);
    return (struct sustain_sample){
        g_timer_elapsed(timer, NULL),
        timed_result(timed, (struct reading){time_s / runs, megacycles / time_s}),
        sensors_read(timed->station->sensors)};
}

// The row's own result is taken last, on the warm card. It is also what checks the output.
static bool sustain(struct survey *survey, const struct visit *visit, GError **error) {
    struct survey_row *row = &survey->rows[0];
    const double total_s = visit->request->sustain_s;
    const int count = (int)CLAMP(round(total_s / shortest_sample_s), 1, MOST_SAMPLES);
    struct timed timed;
    if (!timed_open(&timed, row->probe, &visit->station, visit->toolchain, error))
        return false;
    timed_calibrate(&timed);
    g_autoptr(GTimer) timer = g_timer_new();
    for (int i = 1; i <= count && !timed.workload.status; i++) {
        const struct sustain_sample sample = take_sample(&timed, timer, total_s * i / count);
        survey->samples[survey->sample_count++] = sample;
        progress_show("Running %s: %.0f of %.0f s", row->probe->name, sample.time_s, total_s);
        if (sample.time_s >= total_s)
            break;
    }
    row->result = timed_measure(&timed);
    if (row->result.state == PROBE_WRONG)
        survey->sample_count = 0;
    return timed_close(&timed, error);
}

static bool measure(void *result, const void *context, GError **error) {
    struct survey *survey = result;
    struct visit visit = *(const struct visit *)context;
    if (!station_open(&visit.station, &visit.facts, visit.toolchain, error))
        return false;
    survey->sensed = sensors_read(visit.station.sensors);
    const bool ok = visit.request->sustain_s > 0
                        ? sustain(survey, &visit, error)
                        : run_rows(survey, &visit, error) &&
                              (!visit.request->sweeps || run_sweep(survey, &visit, error));
    progress_clear();
    station_close(&visit.station);
    return ok;
}

static void add_row(struct survey *survey, const struct probe *probe) {
    for (size_t i = 0; i < survey->row_count; i++)
        if (survey->rows[i].probe == probe)
            return;
    survey->rows[survey->row_count++].probe = probe;
}

static bool choose_rows(struct survey *survey, const struct survey_request *request,
                        GError **error) {
    const struct card *card = &survey->card;
    for (const char *const *name = request->names; *name; name++) {
        const struct probe *probe = probe_find(*name, card, error);
        if (!probe)
            return false;
        add_row(survey, probe);
    }
    if (request->sustain_s == 0) {
        for (const struct probe *probe = probes; probe->name && !request->names[0]; probe++)
            add_row(survey, probe);
        return true;
    }
    add_row(survey, probe_find(card->lacks_tensor_cores ? "fma-fp32" : "tensor-fp16", card, NULL));
    survey->row_count = 1;
    const char *obstacle = probe_obstacle(survey->rows[0].probe, card);
    return !obstacle || fail(error, "the %s cannot run %s: %s", card->name,
                             survey->rows[0].probe->name, obstacle);
}

static void compile_rows(const struct survey *survey, const struct toolchain *toolchain) {
    const char *names[MOST_PROBES] = {NULL};
    for (size_t i = 0; i < survey->row_count; i++)
        names[i] = survey->rows[i].probe->name;
    progress_show("Compiling the probes");
    probes_prepare(names, &survey->card, toolchain);
}

static bool visit_gpu(struct survey *out, struct visit *visit, GError **error) {
    g_autoptr(GError) why_not = NULL;
    if (!gpu_find(&visit->facts, visit->toolchain, &why_not))
        return fail(error, "there is no GPU to measure: %s. `--card NAME` needs none",
                    why_not->message);
    out->card = visit->facts.card;
    out->is_measured = true;
    text_copy(out->toolkit, sizeof out->toolkit, visit->toolchain->version);
    if (!choose_rows(out, visit->request, error))
        return false;
    compile_rows(out, visit->toolchain);
    const bool ok = isolate_one(out, sizeof *out, measure, visit, error);
    progress_clear();
    return ok;
}

bool survey_take(struct survey *out, const struct survey_request *request, GError **error) {
    struct toolchain *toolchain = toolchain_find(error);
    const bool ok =
        toolchain && visit_gpu(out, &(struct visit){request, .toolchain = toolchain}, error);
    toolchain_free(toolchain);
    return ok;
}

struct probe_result survey_roof(const struct survey *survey, const struct roof *roof) {
    if (!survey->is_measured) {
        const struct theory theory = theory_of(roof, &survey->card);
        return (struct probe_result){.rate = theory.rate, .clock_mhz = theory.clock_mhz};
    }
    struct probe_result best = {0};
    for (const struct survey_row *row = survey->rows; row < survey->rows + survey->row_count; row++)
        if (strcmp(row->probe->roof, roof->name) == 0 && row->result.rate > best.rate)
            best = row->result;
    return best;
}

static bool check_result(const struct probe_result *result, const struct probe *probe,
                         GError **error) {
    return result->state != PROBE_WRONG ||
           fail(error, "the probe %s is wrong on this GPU, so it has no rate: %s", probe->name,
                result->note);
}

bool survey_check(const struct survey *survey, GError **error) {
    for (size_t i = 0; i < survey->row_count; i++)
        if (!check_result(&survey->rows[i].result, survey->rows[i].probe, error))
            return false;
    for (size_t i = 0; i < survey->point_count; i++)
        if (!check_result(&survey->points[i].result, &sweep_probe, error))
            return false;
    return true;
}

double sweep_intensity(const struct sweep_point *point) {
    return 2.0 * point->fmas / (2 * sizeof(float));
}
