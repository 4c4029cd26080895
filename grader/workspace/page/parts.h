// What the parts of the page share.
#ifndef GRADER_WORKSPACE_PAGE_PARTS_H
#define GRADER_WORKSPACE_PAGE_PARTS_H

#include "common/text.h"
#include "grader/output/html.h"
#include "grader/workspace/page/page.h"

// One task's share of an attempt. It also stands for those just before it that were no different.
struct version {
    int first_number, number; // among the lab's attempts, from 1
    const char *time, *card;
    const char *source; // NULL if it was not kept
    bool on_gpu;
    json_t *task, *plot_data;
    json_t *speed; // NULL unless it was right, and was timed
};

// Speeds are compared as the task's bytes a second, which every kernel has.
struct history {
    const struct task *task;
    size_t count;
    struct version *versions;
    const struct version *timed; // the latest that has a speed, or NULL. Charts are of its card.
    double record_gbs;           // on that card; 0 if it has not been measured there
};

// history.c
json_t *item_with(json_t *list, const char *key, const char *text); // or NULL
struct history history_of(const struct task *task, json_t *attempts, json_t *benches);
struct short_text attempt_label(const struct version *version);
// The first, the best and the latest versions, `most` in all and in order, of those with any merit.
GPtrArray *versions_to_chart(const struct history *history, size_t most,
                             double (*score)(const struct history *, const struct version *,
                                             const void *context),
                             const void *context);
double speed_score(const struct history *history, const struct version *version,
                   const void *context);

// points.c
void html_points(GString *out, struct points points);
void html_meter(GString *out, struct points points);
const char *finding_style(json_t *finding);
struct points points_in(json_t *holder);

void draw_task(GString *out, const struct history *history, bool opens_latest);
void draw_speeds(GString *out, const struct history *history);
void draw_counts(GString *out, const struct history *history);
void draw_roofline(GString *out, const struct history *history);
// `before` is the source of the version before, or NULL.
void draw_source(GString *out, const struct version *version, const char *before, const char *id);
void draw_request(GString *out, json_t *request);
void draw_cell_map(GString *out, json_t *map);

#endif
