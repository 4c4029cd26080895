// Plots: a CSV file, a gnuplot script that draws it, and, if gnuplot is installed, an SVG and a
// PNG.
#ifndef GRADER_OUTPUT_PLOT_H
#define GRADER_OUTPUT_PLOT_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct plot {
    const char *stem; // the files are STEM.csv, STEM.gnuplot, STEM.svg and STEM.png
    int width, height;
    const char *csv; // its first line names the columns
    // gnuplot commands, which run once for each picture. `data` is the name of the CSV file.
    // Line types 1 to 8 are colours that stay distinct, and `grey` is one more.
    const char *commands;
};

// Makes the stem's folder too. It ends by saying on `report` what it wrote, and how to get the
// pictures if there is no gnuplot.
bool plot_write(const struct plot *plot, FILE *report, GError **error);

// The stem that a user means by `asked`, which may be NULL, a folder, or one of the four files.
// `name` serves where that gives none.
char *plot_stem(const char *asked, const char *name);

// Any text as a gnuplot string, with its quotation marks. Nothing in it is ever run or typeset.
char *plot_string(const char *text);

#endif
