// A lab as its folder and its lab.ini describe it. Labs are found by looking in labs/.
#ifndef GRADER_GRADING_LAB_LAB_H
#define GRADER_GRADING_LAB_LAB_H

#include "grader/analysis/metric.h"
#include "grader/grading/lab/formula.h"
#include "grader/grading/spec.h"
#include "grader/toolchain/compile.h"

#define NOTES_FILE "NOTES.md" // where a student writes predictions and answers

// A count passes if it is at most `slack` times the reference's.
struct count_target {
    enum metric metric;
    double slack;
};

enum speed_unit { UNIT_GFLOPS, UNIT_GBS, UNIT_RESULTS, UNIT_COUNT };

struct rubric {
    double correct_points, efficient_points, fast_points;
    double tolerance;   // full speed points from 1 - tolerance of the reference's speed
    double floor_ratio; // and none from here down
    enum speed_unit unit;
    size_t target_count;
    struct count_target targets[METRIC_COUNT]; // each counts only if those before it pass
};

enum task_kind {
    TASK_KERNEL,   // one function that launches kernels
    TASK_FORMULAS, // several C functions that return numbers; each is a group
    TASK_TIMER,    // one function that times a kernel, and returns its GFLOPS
};

enum { MOST_GROUPS = 8 };

struct task {
    const struct lab *lab;
    char *name;
    char *file;
    char *record; // the row of `peaklab bench` that does the same job, or NULL
    enum task_kind kind;
    int capability;    // the lowest that can run it
    bool is_exclusive; // and no later one can, as with sm_90a
    struct rubric rubric;
    // From lab_load_spec.
    const struct spec_task *spec; // of a kernel task or a timer
    size_t formula_count;
    struct formula formulas[MOST_GROUPS];
    struct entry_point entry;
};

struct lab {
    char *name; // "06-transpose"
    char *title;
    char *folder, *solution_folder;
    char **hints;
    size_t task_count;
    struct task *tasks;
};

// Whether the task is counted and timed, and not only checked.
bool rubric_grades_speed(const struct rubric *rubric);
const char *speed_unit_name(enum speed_unit unit);

// Sorted, and ended by NULL.
char **lab_names(void);

// Takes 06, 6, 06-transpose or transpose.
struct lab *lab_open(const char *name, GError **error);
// Those named, each once, or all if `names` is empty. The array frees them.
GPtrArray *labs_open(const char *const *names, GError **error);
void lab_free(struct lab *lab);
// Frees the lab's tasks, and takes over these in their place.
void lab_replace_tasks(struct lab *lab, struct task *tasks, size_t count);
char *labs_joined(const GPtrArray *labs); // "05-bandwidth, 06-transpose"

// The path of its compiled spec.c, which changes with that file and the headers that it includes.
char *lab_spec_library(const struct lab *lab, const struct toolchain *toolchain, GError **error);
// Compiles the lab's spec.c, and gives each task its part.
bool lab_load_spec(struct lab *lab, const struct toolchain *toolchain, GError **error);

// For a task whose spec is loaded.
bool task_runs_on(const struct task *task, const struct card *card);

#endif
