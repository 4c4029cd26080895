// Reads and writes marks.json: the marks as they were last published. A rerun compares its marks
// with them, and a class whose rules have changed keeps them. The file's fields are:
//
//   labs.LAB       rules (a hash of the lab), terms (its course settings), and tasks[]
//   a task         task, file, the maximum for correct, efficient and fast, and files.STORED
//   a file         record (the path of its stored grade), and a result's points and parts
//   students.ID    name, senders, points, status, reckoning[], and tasks."LAB/TASK"
//   "LAB/TASK"     file, stored, points
#ifndef GRADER_CLASS_LAST_MARKS_H
#define GRADER_CLASS_LAST_MARKS_H

#include "grader/class/class.h"

#define MARKS_FILE "marks.json"

json_t *last_marks_new(void);
// Reads marks.json. Returns empty marks if the class has none yet.
json_t *last_marks_read(const struct class *class, GError **error);
bool last_marks_write(const struct class *class, GError **error);

// Returns the lab's entry, or NULL if none of its files has been given points.
json_t *last_marks_of_lab(const json_t *marks, const struct lab *lab);
// Returns the file's entry, or NULL if it has been given no points for this task.
const json_t *last_marks_of_file(const json_t *marks, const struct task *task, const char *stored);

// Updates class->last_marks with the score of every graded file, and the rules behind those scores.
void last_marks_note_scores(const struct class *class);

// Each of the next three functions builds one entry of marks.json: for a lab, a task or a file.
json_t *last_marks_new_lab(const struct course *course, const struct lab *lab);
json_t *last_marks_new_task(const char *name, const char *file, const struct rubric *rubric);
json_t *last_marks_new_file(const char *grade, const struct score *score);
// Builds a student's entry from their JSON in results/. `senders` has their names in the downloads.
json_t *last_marks_new_student(const json_t *result, const char *senders);

// Fills in class->task_hashes: for each task, a hash of everything that its findings depend on.
void rules_hash_tasks(struct class *class);

// Returns a hash of everything in the kit that the lab's marks depend on.
char *rules_of_lab(const struct lab *lab);
// Returns one line of text with every course setting that affects the points of the lab's tasks.
const char *rules_of_course(const struct course *course, const struct lab *lab);

// Compares the kit's rules with those of the last published marks. If they differ, sets
// class->changed_labs, and restores each lab's tasks and points to what they were then.
bool rules_apply(struct class *class, GError **error);

#endif
