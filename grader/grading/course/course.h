// A course file: the labs of one assignment, and how they are marked. docs/class.md lists its keys.
#ifndef GRADER_GRADING_COURSE_COURSE_H
#define GRADER_GRADING_COURSE_COURSE_H

#include "grader/grading/result/result.h"

enum speed_rule { SPEED_REQUIRED, SPEED_BONUS, SPEED_OFF };

// What [course] sets for every lab, and [lab NAME] for one.
struct terms {
    enum speed_rule speed;
    double bonus_percent, weight;
    double tolerance, floor_ratio; // negative: as lab.ini has it
    bool allows_libraries;         // one that does the whole task earns its points
    double written_points;         // for the written answers
    GDateTime *due;                // or NULL
    gint64 grace_s;
    double late_percent; // of the points earned, for each day begun
};

typedef struct course {
    GPtrArray *labs;   // with the course's points and tolerances in their rubrics
    GHashTable *terms; // by lab
    char *card;        // or NULL, as is `column`
    char *column;      // of the gradebook
    bool has_seed;
    uint64_t seed;
    bool allows_libraries; // in every lab, whatever its terms say; the file never sets this
    GDateTime *due;        // of [course], which is taken to be the course system's own too; or NULL
} course_t;

// `path` may be NULL. Any `labs` take the place of the file's; with neither, the course has none.
struct course *course_open(const char *path, const char *const *labs, GError **error);
void course_free(struct course *course);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(course_t, course_free)

struct terms *course_terms(const struct course *course, const struct lab *lab);
// Returns each deadline with its time zone, and its labs if they differ; or "" if there is none.
char *course_deadlines(const struct course *course);
void course_turn_speed_off(struct course *course);
bool course_wants_speed(const struct course *course); // whether any task has points for it
size_t course_task_count(const struct course *course);

// Scores the result anew. A bonus can be earned or pending, and is no part of the total's `most`.
void course_score(struct task_result *result, const struct course *course, const struct task *task);

#endif
