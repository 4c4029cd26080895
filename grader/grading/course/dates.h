// Reads dates, times and durations as people type them and as course systems write them.
#ifndef GRADER_GRADING_COURSE_DATES_H
#define GRADER_GRADING_COURSE_DATES_H

#include <glib.h>
#include <stdbool.h>

enum { MINUTE_S = 60, HOUR_S = 60 * MINUTE_S, DAY_S = 24 * HOUR_S };

// Reads a date with an optional time and time zone, such as "Oct 1, 2026 11:59 PM Europe/Rome". A
// date alone means that day's last second, and a time with no seconds means that minute's last. A
// text with no zone uses the zone of `near`, or this machine's if `near` is NULL. The error message
// is worded to follow the name of the setting: "`due` is ...".
GDateTime *date_from_text(const char *text, GDateTime *near, GError **error);

// Writes the time with its zone: "2026-10-01 23:59:59 UTC-04:00 (America/New_York)".
char *date_as_text(GDateTime *time);

// Adds up each number that has a unit after it, as in "6 days 2 hours" or "15 min". It knows the
// units of the languages in moodle_worksheet.c, and fails if any number has no known unit.
bool duration_from_text(gint64 *out_s, const char *text);

#endif
