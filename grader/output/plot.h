// Writes a plot: a CSV file, a gnuplot script that draws it, and, if gnuplot is installed, an SVG
// and a PNG.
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

// Writes the plot's files, and creates their folder. Then prints on `report` what it wrote, and how
// to get the pictures if gnuplot is missing.
bool plot_write(const struct plot *plot, FILE *report, GError **error);

// Returns the stem (the path without a suffix) for a plot's files. `asked` is the user's choice:
// NULL, a folder, a stem, or one of the four files. `name` is used if `asked` gives no file name.
char *plot_stem(const char *asked, const char *name);

// Returns the text as a quoted gnuplot string. gnuplot never runs or typesets anything in it.
char *plot_string(const char *text);

#endif
