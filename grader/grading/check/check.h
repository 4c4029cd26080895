// Checks a submission against the oracle, a case at a time, on either back end.
#ifndef GRADER_GRADING_CHECK_CHECK_H
#define GRADER_GRADING_CHECK_CHECK_H

#include "grader/grading/check/diagnosis.h"
#include "grader/grading/check/running_program.h"
#include "grader/grading/result/result.h"

struct case_checker {
    const struct spec_task *spec;
    struct task_result *result; // receives the groups and the findings
    uint64_t key;
    uint64_t calls;
    struct clues clues;
    bool samples_output; // compare only a random sample of a large output
    bool ignores_memory; // skip the checks of memory, because no kernel is run
};

// Returns a new checker, and sets up the result's groups with no case passed.
struct case_checker checker_start(struct task_result *result, const struct spec_task *spec,
                                  uint64_t key);

// Calls the task's function once and checks what it did. Findings go to running->findings. Returns
// true if they are at most advice.
bool check_problem(struct case_checker *checker, struct running_program *running,
                   struct problem *problem);

// Checks one case of spec->checked, and moves its findings to the result. The first case in the
// list is run twice, with different values.
void check_case(struct case_checker *checker, struct running_program *running,
                const struct spec_case *shape);

// Leaves a case out of its group, and returns true, if some cases of that group have passed.
bool skip_case(struct case_checker *checker, const struct spec_case *shape);

// Checks each case of spec->checked, until the program is over. Returns true if all are right.
bool check_all_cases(struct task_result *result, const struct spec_task *spec,
                     struct running_program *running, uint64_t key);

// Runs spec->counted, and checks a sample of its output. Findings go to running->findings. Returns
// true if there are none.
bool check_counted_case(struct case_checker *checker, struct running_program *running);

// Moves the findings from `found` to the result, but for mere symptoms, and adds the case's sizes
// where they matter.
void move_findings(struct task_result *result, struct findings *found,
                   const struct problem *problem);

// Returns wrong if a finding says so, right if every case has passed, and otherwise undecided.
enum verdict verdict_of(const struct task_result *result);

#endif
