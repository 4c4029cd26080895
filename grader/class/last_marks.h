// marks.json: the marks as they were last published. A rerun compares its own with them, and a
// class whose rules have changed keeps them.
//
//   labs.LAB       rules, terms (see rules.h), and tasks[]
//   a task         task, file, the most for correct, efficient and fast, and files.STORED
//   a file         record, and points: earned, pending and most, for the three parts and the total
//   students.ID    name, senders, points, status, reckoning[], and tasks."LAB/TASK": file, stored,
//   points
#ifndef GRADER_CLASS_LAST_MARKS_H
#define GRADER_CLASS_LAST_MARKS_H

#include "grader/class/class.h"

#define MARKS_FILE "marks.json"

json_t *last_marks_new(void);
// Returns empty marks if the class has none yet.
json_t *last_marks_read(const struct class *class, GError **error);
bool last_marks_write(const struct class *class, GError **error);

// Returns the lab's entry, or NULL if none of its files has been given points.
json_t *last_marks_of_lab(const json_t *marks, const struct lab *lab);
// Gives a file's score and returns the name of its record; or returns NULL if it had none.
const char *last_marks_score(struct score *out, const json_t *marks, const struct task *task,
                             const char *stored);
void last_marks_forget_scores(json_t *marks);

// Notes the score of every file that has one, and the rules that they follow.
void last_marks_note_scores(const struct class *class);

// These build the parts. The last takes a student's result, as results/ has it, and the
// names that their work has in the downloads.
json_t *last_marks_new_lab(const struct course *course, const struct lab *lab);
json_t *last_marks_new_task(const char *name, const char *file, const struct rubric *rubric);
json_t *last_marks_new_file(const char *grade, const struct score *score);
json_t *last_marks_new_student(const json_t *result, const char *senders);

#endif
