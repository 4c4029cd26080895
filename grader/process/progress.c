#include "grader/process/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { LOG_EVERY_US = 10 * G_USEC_PER_SEC };

static bool is_showing;

void progress_announce(const char *text) {
    is_showing = isatty(STDERR_FILENO);
    fprintf(stderr, is_showing ? "\r\033[K%.78s\r" : "%s\n", text);
}

void progress_show(const char *format, ...) {
    static gint64 last_us;
    const gint64 now_us = g_get_monotonic_time();
    last_us = last_us ? last_us : now_us;
    if (!isatty(STDERR_FILENO) && now_us - last_us < LOG_EVERY_US)
        return;
    last_us = now_us;
    DECLARE_FORMATTED(text, format);
    progress_announce(text);
}

void progress_clear(void) {
    if (is_showing)
        fputs("\r\033[K", stderr);
    is_showing = false;
}

struct short_text progress_estimate(double elapsed_s, size_t ended, size_t count, int width) {
    struct short_text estimate = {""};
    // Until `width` jobs have ended, most of the work done is in unfinished jobs, so an estimate
    // would be too high.
    if (ended < (size_t)width)
        return estimate;
    const int left_s = (int)(elapsed_s / (double)ended * (double)(count - ended));
    snprintf(estimate.text, sizeof estimate.text, "; about %d:%02d to go", left_s / 60,
             left_s % 60);
    return estimate;
}
