// Predicts the corpus of tests/prediction, and prints each prediction beside its recorded time as
// CSV. The errors go to stderr.
// Usage: bench-prediction RECORDING [WORD...]
#include <stdio.h>

#include "grader/process/scratch.h"
#include "grader/toolchain/kit.h"
#include "tests/prediction/corpus.h"

static void print_rows(const GArray *rows, const struct card *card) {
    printf("# NVIDIA %s, measured and predicted: make bench-prediction\n", card->name);
    puts("family,set_aside,file,variant,measured_ms,predicted_ms,measured_ratio,predicted_ratio,"
         "bound,predicting_s,efficiency_share,advice");
    for (guint i = 0; i < rows->len; i++) {
        const struct corpus_row *row = &g_array_index(rows, struct corpus_row, i);
        printf("%s,%d,%s,%s,%.4g,%.4g,%.3f,%.3f,%s,%.1f,%.2f,%s\n", row->family, row->is_set_aside,
               strchr(row->file, '/') + 1, row->variant, 1e3 * row->time_s, 1e3 * row->predicted_s,
               row->reference_time_s / row->time_s,
               row->predicted_s > 0 ? row->predicted_reference_s / row->predicted_s : 0,
               limit_names[row->bound], row->predicting_s, row->efficiency_share, row->advice);
    }
}

static void print_errors(const char *title, struct corpus_errors errors) {
    if (errors.count > 0)
        g_printerr("%s: %d kernels, mean error %.1f%%, %.0f%% within 30%%; %d answers, %.0f%% with "
                   "a ratio within 0.1, %d fast but docked, %d slow but with all the points\n",
                   title, errors.count, 100 * errors.mean, 100 * errors.within_30_percent,
                   errors.answers, 100 * errors.ratios_within_a_tenth, errors.fast_but_docked,
                   errors.slow_but_full);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    struct card card;
    g_autoptr(GArray) rows =
        argc > 1 && kit_open(&error) && scratch_open(&error)
            ? corpus_read(&card, argv[1], (const char *const *)argv + 2, &error)
            : NULL;
    const bool ok = rows && corpus_predict(rows, &card, &error);
    scratch_close();
    if (!ok) {
        g_printerr("bench-prediction: %s\n", error ? error->message : "name a recording");
        return 2;
    }
    print_rows(rows, &card);
    print_errors("set aside", corpus_errors_of(rows, true));
    print_errors("others", corpus_errors_of(rows, false));
    return corpus_count_unrewarded_steps(rows) > 0;
}
