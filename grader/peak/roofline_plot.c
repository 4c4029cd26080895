// Writes the roofline as CSV and as a gnuplot picture.
#include "grader/peak/peak_report.h"

#include <math.h>

#include "grader/output/csv.h"
#include "grader/output/plot.h"

const char *const roofline_roofs[] = {"tensor-fp8", "tensor-fp16", "tensor-tf32", "fma-fp16",
                                      "fma-fp32",   "fma-fp64",    "shared",      "l2",
                                      "dram",       NULL};

struct line {
    const char *series;
    double fmas, intensity, flops, bytes; // NAN leaves the field empty
    double clock_mhz;
};

static void add_line(GString *csv, const struct card_peaks *peaks, struct line line) {
    csv_add_text(csv, peaks->card.name);
    csv_add_text(csv, peaks->is_measured ? "measured" : "theoretical");
    csv_add_text(csv, line.series);
    csv_add_number(csv, line.fmas);
    csv_add_number(csv, line.intensity);
    csv_add_number(csv, line.flops / 1e9);
    csv_add_number(csv, line.bytes / 1e9);
    csv_add_number(csv, line.clock_mhz > 0 ? line.clock_mhz : NAN);
    g_string_append_c(csv, '\n');
}

// Returns the roofs and the sweep as CSV. An arithmetic roof's intensity is that of its ridge point
// with DRAM.
static GString *csv_of(const struct card_peaks *peaks) {
    GString *csv = g_string_new("card,source,series,fmas,flops_per_byte,gflops,gbs,clock_mhz\n");
    const double dram = card_peaks_roof(peaks, roof_named("dram")).rate;
    for (const char *const *name = roofline_roofs; *name; name++) {
        const struct probe_result roof = card_peaks_roof(peaks, roof_named(*name));
        const bool is_memory = roof_quantity(roof_named(*name)) == QUANTITY_BYTES;
        const double flops = is_memory ? NAN : roof.rate, bytes = is_memory ? roof.rate : NAN;
        if (roof.rate > 0)
            add_line(csv, peaks,
                     (struct line){*name, NAN, flops / dram, flops, bytes, roof.clock_mhz});
    }
    for (size_t i = 0; i < peaks->point_count; i++) {
        const struct sweep_point *point = &peaks->points[i];
        const double intensity = sweep_intensity(point), flops = point->result.rate;
        add_line(csv, peaks,
                 (struct line){"sweep", point->fmas, intensity, flops, flops / intensity,
                               point->result.clock_mhz});
    }
    return csv;
}

// The left end of the x axis, in FLOPs a byte.
static const double left_edge = 0.0625;

static double right_edge(double top, double dram) {
    return fmax(1024, 4 * top / dram);
}

static void add_segment(GString *commands, double left, double left_flops, double right,
                        double right_flops) {
    g_string_append_printf(commands, "    '+' using (%g):(%g):(%g):(%g) with vectors nohead", left,
                           left_flops / 1e9, right - left, (right_flops - left_flops) / 1e9);
}

// Adds the line of one roof. An arithmetic roof starts at its ridge point with DRAM, and a memory
// roof ends at `top`, the highest arithmetic roof.
static void add_curve(GString *commands, const struct card_peaks *peaks, size_t index, double top) {
    const struct roof *roof = roof_named(roofline_roofs[index]);
    const double rate = card_peaks_roof(peaks, roof).rate;
    const double dram = card_peaks_roof(peaks, roof_named("dram")).rate;
    if (rate == 0)
        return;
    if (roof_quantity(roof) != QUANTITY_BYTES) {
        add_segment(commands, rate / dram, rate, right_edge(top, dram), rate);
        g_string_append_printf(commands, " linetype %zu", index + 1);
    } else {
        add_segment(commands, left_edge, left_edge * rate, top / rate, top);
        g_string_append_printf(commands, " linecolor rgb grey dashtype %d",
                               roof->part == PART_DRAM ? 1
                               : roof->part == PART_L2 ? 2
                                                       : 3);
    }
    g_string_append_printf(commands, " title '%s  %s', \\\n", roof->name,
                           text_rate(rate, roof_quantity(roof)).text);
}

double roofline_top(const struct card_peaks *peaks) {
    double top = 0;
    for (const char *const *name = roofline_roofs; *name; name++)
        if (roof_quantity(roof_named(*name)) == QUANTITY_FLOPS)
            top = fmax(top, card_peaks_roof(peaks, roof_named(*name)).rate);
    return top;
}

bool plot_roofline(const struct card_peaks *peaks, const char *stem, FILE *report, GError **error) {
    const double top = roofline_top(peaks), dram = card_peaks_roof(peaks, roof_named("dram")).rate;
    g_autofree char *words = g_strdup_printf("%s: %s roofline", peaks->card.name,
                                             peaks->is_measured ? "measured" : "theoretical");
    g_autofree char *title = plot_string(words);
    g_autoptr(GString) commands = g_string_new("");
    g_string_printf(commands,
                    "set title %s\n"
                    "set logscale xy; set xtics 0.0625, 4; set mxtics 1; set format y '%%.0f'\n"
                    "set xlabel 'FLOPs for each byte'; set ylabel 'GFLOPS'\n"
                    "set xrange [%g:%g]; set yrange [%g:%g]\n"
                    "set key outside right top Left reverse spacing 1.3\n"
                    "set samples 2\n"
                    "plot \\\n",
                    title, left_edge, right_edge(top, dram), left_edge * dram / 1e9, 2 * top / 1e9);
    for (size_t i = 0; roofline_roofs[i]; i++)
        add_curve(commands, peaks, i, top);
    g_string_append(commands,
                    peaks->point_count == 0
                        ? "    NaN notitle"
                        : "    data using 'flops_per_byte':(strcol('series') eq 'sweep' ? "
                          "column('gflops') : NaN) \\\n"
                          "        with points linetype 7 title 'sweep in fp32'");
    g_autoptr(GString) csv = csv_of(peaks);
    return plot_write(&(struct plot){stem, 1000, 560, csv->str, commands->str}, report, error);
}
