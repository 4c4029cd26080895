// Prints the roofline in a terminal: a chart in characters, the roofs with their ridge points, and
// the sweep.
#include "grader/peak/peak_report.h"

#include <math.h>

#include "grader/output/terminal.h"

// Both axes are logarithmic. The rate doubles with each row, and the intensity every four columns.
enum { COLUMNS_PER_DOUBLING = 4, LEFT_EXPONENT = -4, COLUMNS = 16 * COLUMNS_PER_DOUBLING + 1 };
enum { MOST_ROWS = 24, LABEL_COLUMNS = 9 };

struct chart {
    int top_exponent, rows; // the top row is 2^top_exponent GFLOPS
    char cells[MOST_ROWS][COLUMNS];
    char names[MOST_ROWS][80];
};

static int row_of(const struct chart *chart, double flops) {
    return chart->top_exponent - (int)lround(log2(flops / 1e9));
}

static void mark(struct chart *chart, double intensity, double flops, char symbol) {
    const long column = lround((log2(intensity) - LEFT_EXPONENT) * COLUMNS_PER_DOUBLING);
    const int row = row_of(chart, flops);
    if (column >= 0 && column < COLUMNS && row >= 0 && row < chart->rows)
        chart->cells[row][column] = symbol;
}

static void draw_roof(struct chart *chart, const char *name, double flops, double dram) {
    for (int column = 0; column < COLUMNS; column++) {
        const double intensity = exp2(LEFT_EXPONENT + (double)column / COLUMNS_PER_DOUBLING);
        mark(chart, intensity, fmin(flops, intensity * dram), intensity * dram < flops ? '/' : '-');
    }
    const int row = row_of(chart, flops);
    if (row < chart->rows) {
        g_strlcat(chart->names[row], " ", sizeof chart->names[row]);
        g_strlcat(chart->names[row], name, sizeof chart->names[row]);
    }
}

static void draw(struct chart *chart, const struct card_peaks *peaks, double dram) {
    memset(chart->cells, ' ', sizeof chart->cells);
    chart->top_exponent = (int)lround(log2(roofline_top(peaks) / 1e9));
    chart->rows = CLAMP(row_of(chart, dram * exp2(LEFT_EXPONENT)) + 1, 1, MOST_ROWS);
    for (const char *const *name = roofline_roofs; *name; name++) {
        const double rate = card_peaks_roof(peaks, roof_named(*name)).rate;
        if (rate > 0 && roof_quantity(roof_named(*name)) == QUANTITY_FLOPS)
            draw_roof(chart, *name, rate, dram);
    }
    for (size_t i = 0; i < peaks->point_count; i++)
        mark(chart, sweep_intensity(&peaks->points[i]), peaks->points[i].result.rate, 'o');
}

static void print_chart(FILE *out, const struct chart *chart) {
    fprintf(out, "%*s\n", LABEL_COLUMNS, "GFLOPS");
    for (int row = 0; row < chart->rows; row++) {
        g_autofree char *line =
            g_strdup_printf("%.*s%s", COLUMNS, chart->cells[row], chart->names[row]);
        fprintf(out, "%*.0f |%s\n", LABEL_COLUMNS, exp2(chart->top_exponent - row),
                g_strchomp(line));
    }
    fprintf(out, "%*s", LABEL_COLUMNS + 2, "+");
    for (int column = 0; column < COLUMNS; column++)
        fputc(column % (2 * COLUMNS_PER_DOUBLING) ? '-' : '+', out);
    fprintf(out, "\n%*s", LABEL_COLUMNS + 2, "");
    for (int column = 0; column < COLUMNS; column += 2 * COLUMNS_PER_DOUBLING)
        fprintf(out, "%-*g", 2 * COLUMNS_PER_DOUBLING,
                exp2(LEFT_EXPONENT + (double)column / COLUMNS_PER_DOUBLING));
    fputs("FLOPs a byte\n\n", out);
}

static void print_roofs(FILE *out, const struct card_peaks *peaks, double dram) {
    print_styled(out, STYLE_BOLD, "%-12s%16s   %s", "roof",
                 peaks->is_measured ? "measured" : "theoretical", "ridge with DRAM");
    fputc('\n', out);
    for (const char *const *name = roofline_roofs; *name; name++) {
        const struct roof *roof = roof_named(*name);
        const double rate = card_peaks_roof(peaks, roof).rate;
        const char *why = theory_of(roof, &peaks->card).why;
        fprintf(out, "%-12s%16s", *name,
                rate > 0 ? text_rate(rate, roof_quantity(roof)).text : "-");
        if (rate == 0)
            print_styled(out, STYLE_FAINT, "   %s", why ? why : "no probe reaches it on this card");
        else if (roof_quantity(roof) == QUANTITY_FLOPS)
            fprintf(out, "%8.1f FLOPs a byte", rate / dram);
        fputc('\n', out);
    }
}

static void print_sweep(FILE *out, const struct card_peaks *peaks, double dram) {
    const double fp32 = card_peaks_roof(peaks, roof_named("fma-fp32")).rate;
    fputs("\nThe sweep (o) reads a float, puts it through some FMAs, and writes it.\n", out);
    print_styled(out, STYLE_BOLD, "%5s%14s%16s%14s%11s%16s", "FMAs", "FLOPs a byte", "rate",
                 "traffic", "clock", "of its roof");
    fputc('\n', out);
    for (size_t i = 0; i < peaks->point_count; i++) {
        const struct sweep_point *point = &peaks->points[i];
        const double intensity = sweep_intensity(point), rate = point->result.rate;
        fprintf(out, "%5u%14g%16s%14s%7.0f MHz%6.1f%% %s\n", point->fmas, intensity,
                text_rate(rate, QUANTITY_FLOPS).text,
                text_rate(rate / intensity, QUANTITY_BYTES).text, point->result.clock_mhz,
                100 * rate / fmin(fp32, intensity * dram),
                intensity * dram < fp32 ? "dram" : "fma-fp32");
    }
}

void print_roofline(FILE *out, const struct card_peaks *peaks) {
    const double dram = card_peaks_roof(peaks, roof_named("dram")).rate;
    struct chart chart = {0};
    draw(&chart, peaks, dram);
    print_chart(out, &chart);
    print_roofs(out, peaks, dram);
    if (peaks->point_count > 0)
        print_sweep(out, peaks, dram);
    fputc('\n', out);
}
