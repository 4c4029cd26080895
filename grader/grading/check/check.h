// Checks a submission against the oracle, a case at a time, on either back end.
#ifndef GRADER_GRADING_CHECK_CHECK_H
#define GRADER_GRADING_CHECK_CHECK_H

#include "grader/grading/check/diagnosis.h"
#include "grader/grading/check/running_program.h"
#include "grader/grading/result/result.h"

struct case_checker {
    const struct spec_task *spec;
    struct task_result *result; // gets the groups and the findings
    uint64_t key;
    uint64_t calls;
    struct clues clues;
    bool samples_output; // the oracle sees only some elements of a large one
    bool ignores_memory; // because no kernel is run
};

// Sets up the result's groups, with no case passed.
struct case_checker checker_start(struct task_result *result, const struct spec_task *spec,
                                  uint64_t key);

// Makes one call, and leaves its findings with the trial. True if there are none.
bool check_problem(struct case_checker *checker, struct running_program *running,
                   struct problem *problem);

// One of spec->checked. Whatever the trial finds is moved to the result, with the case's sizes.
// The first case is run twice, with different values.
void check_case(struct case_checker *checker, struct running_program *running,
                const struct spec_case *shape);

// Each of spec->checked, for as long as the trial lasts. True if all are right.
bool check_all_cases(struct task_result *result, const struct spec_task *spec,
                     struct running_program *running, uint64_t key);

// Runs spec->counted, and leaves its findings with the trial. The oracle sees a sample of elements.
bool check_counted_case(struct case_checker *checker, struct running_program *running);

// Empties `found` into the result. Each message says which case it was.
void move_findings(struct task_result *result, struct findings *found,
                   const struct problem *problem);

// Right if every case has passed, wrong if a finding says so, and otherwise undecided.
enum verdict verdict_of(const struct task_result *result);

#endif
