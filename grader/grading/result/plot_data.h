// The data that grading keeps for the plots of `peaklab report`. It has no pointers, and does not
// affect points. Any part that grading did not reach stays zero.
#ifndef GRADER_GRADING_RESULT_PLOT_DATA_H
#define GRADER_GRADING_RESULT_PLOT_DATA_H

#include "grader/analysis/line_columns.h"

enum { PLOT_LINES = 160, PLOT_REQUESTS = 8, MAP_SIDE = 80 };

// The card's roofline at its listed clock, and the intensity of the task's timed problem.
struct plot_roofs {
    char card[128], sizes[96];
    char unit[8]; // the hardware unit that does the arithmetic; "" if there is none
    double clock_mhz, peak_gflops, bandwidth_gbs;
    double intensity; // FLOPs per byte, if each byte moves once
};

// The simulator's counts for the counted case, in total and for each source line.
struct plot_counts {
    char sizes[96];
    double needed_flops, needed_bytes, sectors;
    size_t line_count;
    struct plot_line {
        int line;
        double amounts[LINE_COLUMNS];
    } lines[PLOT_LINES];
};

// The most wasteful memory request that a warp made on one source line.
struct plot_request {
    int line;
    enum waste_kind kind;
    struct wasteful_request seen;
};

// The state of one cell in a map of the output. A cell that covers several elements shows the worst
// of them.
enum cell { CELL_RIGHT = '.', CELL_UNWRITTEN = 'o', CELL_WRONG = 'x' };

// A map of the errors in the first output that was not right. A vector is wrapped into rows.
struct cell_map {
    char name[32], sizes[96];
    size_t rows, cols;           // of the output
    size_t cell_rows, cell_cols; // elements in each cell
    size_t wrong, unwritten;     // numbers of elements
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
