// Declares the types and functions that the files of the report page share.
#ifndef GRADER_WORKSPACE_PAGE_PARTS_H
#define GRADER_WORKSPACE_PAGE_PARTS_H

#include "common/text.h"
#include "grader/output/html.h"
#include "grader/workspace/page/page.h"

// One task's part of an attempt. Consecutive attempts with the same source and result are merged
// into one version.
struct version {
    int first_number, number; // the first and last attempt that it covers, counted from 1
    const char *time, *card;
    const char *source; // NULL if it was not kept
    bool on_gpu;
    json_t *task, *plot_data;
    json_t *speed; // NULL unless the answer was right and was timed
};

// All the versions of one task. Speeds are compared in the task's bytes a second, which every
// kernel has.
struct history {
    const struct task *task;
    size_t count;
    struct version *versions;
    const struct version *timed; // the latest with a speed, or NULL; charts show its card
    double record_gbs;           // the record kernel's speed on that card; 0 if not measured
};

// history.c
// Returns the first object in `list` whose field `key` equals `text`, or NULL.
json_t *item_with(json_t *list, const char *key, const char *text);
struct history history_of(const struct task *task, json_t *attempts, json_t *benches);
struct short_text attempt_label(const struct version *version);
// Returns up to `most` versions that score above 0, in order: the first, best and latest ones.
GPtrArray *versions_to_chart(const struct history *history, size_t most,
                             double (*score)(const struct history *, const struct version *,
                                             const void *context),
                             const void *context);
// Returns a version's GB/s, or 0 if it was not timed on the card that the charts show.
double speed_score(const struct history *history, const struct version *version,
                   const void *context);

// task.c
void html_points(GString *out, struct points points);
void html_meter(GString *out, struct points points);
const char *finding_style(json_t *finding);

void draw_task(GString *out, const struct history *history, bool opens_latest);
void draw_speeds(GString *out, const struct history *history);
void draw_counts(GString *out, const struct history *history);
void draw_roofline(GString *out, const struct history *history);
// Draws a version's source. `before` is the source of the previous version, or NULL.
void draw_source(GString *out, const struct version *version, const char *before, const char *id);
void draw_request(GString *out, json_t *request);
void draw_cell_map(GString *out, json_t *map);

#endif
