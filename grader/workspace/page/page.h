// Builds the page of `peaklab report`: one HTML file, with no script and nothing to fetch. It is
// made from the JSON that a workspace stores, in which any field may be missing.
#ifndef GRADER_WORKSPACE_PAGE_PAGE_H
#define GRADER_WORKSPACE_PAGE_PAGE_H

#include "grader/output/json.h"
#include "grader/workspace/attempts.h"

struct lab_page {
    const struct lab *lab;
    struct standing standing;
    json_t *attempts; // oldest first
};

// Returns the page's HTML. `benches` are the stored results of `peaklab bench`, oldest first.
char *page_of_course(const struct lab_page *labs, size_t lab_count, json_t *benches,
                     GError **error);

#endif
