// Reads a course file, which lists the labs of one assignment and how they are marked.
// docs/class.md lists its keys.
#ifndef GRADER_GRADING_COURSE_COURSE_H
#define GRADER_GRADING_COURSE_COURSE_H

#include "grader/grading/result/result.h"

enum speed_rule { SPEED_REQUIRED, SPEED_BONUS, SPEED_OFF };

// The marking rules of a lab. The section [course] sets them for every lab, and [lab NAME] for one.
struct terms {
    enum speed_rule speed;
    double bonus_percent, weight;
    double tolerance, floor_ratio; // if negative, the value in lab.ini applies
    bool allows_libraries;         // a library call that does the whole task earns the points
    double written_points;         // for the written answers
    GDateTime *due;                // or NULL
    gint64 grace_s;
    double late_percent; // the penalty for each day begun, in % of the points earned
};

typedef struct course {
    GPtrArray *labs;   // with the course's points and tolerances in their rubrics
    GHashTable *terms; // maps each lab to its struct terms
    char *card;        // or NULL
    // That card, if the kit lists it and it is not the default card. Otherwise it has no name.
    struct card marking_card;
    char *column; // the gradebook's column, or NULL
    bool has_seed;
    uint64_t seed;
    bool allows_libraries; // overrides every lab's terms; the course file never sets this
    // The deadline in [course], or NULL. The course system is assumed to have the same deadline.
    GDateTime *due;
} course_t;

// Reads the course file at `path`, which may be NULL. If `labs` names any labs, they replace the
// file's list. If neither names any, the course has no labs.
struct course *course_open(const char *path, const char *const *labs, GError **error);
// Makes lab_open find the labs in the file's `labs_folder`, as course_open also does. It reports no
// error, since course_open will.
void course_choose_labs_folder(const char *path);
void course_free(struct course *course);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(course_t, course_free)

// Returns the course's lab with this full name, or NULL.
const struct lab *course_lab_named(const struct course *course, const char *name);
struct terms *course_terms(const struct course *course, const struct lab *lab);
// Returns each deadline with its time zone, and its labs if they differ; or "" if there is none.
char *course_deadlines(const struct course *course);
void course_turn_speed_off(struct course *course);
bool course_wants_speed(const struct course *course); // whether any task has speed points

// Scores the result again, by the course's rules. Bonus points can be earned or pending, but are
// not part of the total's `most`.
void course_score(struct task_result *result, const struct course *course, const struct task *task);

#endif
