// What grading keeps of a kernel for the pictures of `peaklab report`. It is plain data, and earns
// no points. Whatever was not reached is left zero.
#ifndef GRADER_GRADING_PORTRAIT_H
#define GRADER_GRADING_PORTRAIT_H

#include "grader/findings/line_columns.h"
#include "grader/grading/problem.h"

enum { PORTRAIT_LINES = 160, PORTRAIT_REQUESTS = 4, MAP_SIDE = 80 };

// The task's timed problem under the roofs of a card, at its listed clock.
struct portrait_roofs {
    char card[128], sizes[96];
    char unit[8]; // that does the arithmetic; "" if there is none
    double clock_mhz, peak_gflops, bandwidth_gbs;
    double intensity; // FLOPs a byte, each byte moving once
};

// The counted case.
struct portrait_counts {
    char sizes[96];
    double needed_flops, needed_bytes, sectors;
    size_t line_count;
    struct portrait_line {
        int line;
        double amounts[LINE_COLUMNS];
    } lines[PORTRAIT_LINES];
};

struct portrait_request {
    int line;
    enum waste_kind kind;
    struct wasteful_request seen;
};

// A cell stands for several elements where there are many, and shows the worst of them.
enum cell { CELL_RIGHT = '.', CELL_UNWRITTEN = 'o', CELL_WRONG = 'x' };

// The first output that was not right. A vector is wrapped into rows.
struct cell_map {
    char name[32], sizes[96];
    size_t rows, cols;           // of the output
    size_t cell_rows, cell_cols; // elements to a cell
    size_t wrong, unwritten;     // elements
    char cells[MAP_SIDE][MAP_SIDE + 1];
};

struct portrait {
    struct portrait_roofs roofs;
    struct portrait_counts counts;
    size_t request_count;
    struct portrait_request requests[PORTRAIT_REQUESTS];
    struct cell_map map;
};

void portray_roofs(struct portrait *portrait, const struct spec_task *spec,
                   const struct card *card);

// `launches` holds the launch_records of the counted case. A request is kept for each finding of
// scattered or conflicting accesses.
void portray_counts(struct portrait *portrait, const struct problem *counted,
                    const GPtrArray *launches, const struct findings *findings);

// Does nothing if there is a map already, or if the output is right or is a single element.
void portray_output(struct portrait *portrait, const struct problem *problem, const void *output);

#endif
