// What grading keeps of a kernel for the pictures of `peaklab report`. It is plain data, and earns
// no points. Whatever was not reached is left zero.
#ifndef GRADER_GRADING_RESULT_PLOT_DATA_H
#define GRADER_GRADING_RESULT_PLOT_DATA_H

#include "grader/analysis/line_columns.h"

enum { PLOT_LINES = 160, PLOT_REQUESTS = 4, MAP_SIDE = 80 };

// The task's timed problem under the roofs of a card, at its listed clock.
struct plot_roofs {
    char card[128], sizes[96];
    char unit[8]; // that does the arithmetic; "" if there is none
    double clock_mhz, peak_gflops, bandwidth_gbs;
    double intensity; // FLOPs a byte, each byte moving once
};

// The counted case.
struct plot_counts {
    char sizes[96];
    double needed_flops, needed_bytes, sectors;
    size_t line_count;
    struct plot_line {
        int line;
        double amounts[LINE_COLUMNS];
    } lines[PLOT_LINES];
};

struct plot_request {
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

struct plot_data {
    struct plot_roofs roofs;
    struct plot_counts counts;
    size_t request_count;
    struct plot_request requests[PLOT_REQUESTS];
    struct cell_map map;
};

#endif
