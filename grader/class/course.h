// A course file: the labs of one assignment, and how they are marked. docs/instructors.md lists its
// keys.
#ifndef GRADER_CLASS_COURSE_H
#define GRADER_CLASS_COURSE_H

#include "grader/grading/result.h"

enum speed_rule { SPEED_REQUIRED, SPEED_BONUS, SPEED_OFF };

typedef struct course {
    GPtrArray *labs;         // with the course's points and tolerances in their rubrics
    GHashTable *speed_rules; // by lab
    char *card;              // or NULL, as is `column`
    char *column;            // of the gradebook
    bool has_seed;
    uint64_t seed;
    gint64 due_s;        // since 1970, or 0
    double late_percent; // of the points earned, for each day begun
} course_t;

// `path` may be NULL. Any `labs` take the place of the file's; with neither, the course has none.
struct course *course_open(const char *path, const char *const *labs, GError **error);
void course_free(struct course *course);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(course_t, course_free)

enum speed_rule course_speed_rule(const struct course *course, const struct lab *lab);
void course_turn_speed_off(struct course *course);
bool course_wants_speed(const struct course *course); // whether any task has points for it
size_t course_task_count(const struct course *course);

// Scores the result anew. A bonus can be earned or pending, and is no part of the total's `most`.
void course_score(struct task_result *result, const struct course *course, const struct task *task);

// "2026-03-01 23:59", with seconds and a zone if wanted; else it is that minute's last second,
// in this machine's zone.
bool time_from_text(gint64 *out_s, const char *text);

#endif
