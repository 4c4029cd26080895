// Finds students whose files compile to the same code, or are nearly the same text. It only lists
// them: no mark depends on it.
#ifndef GRADER_CLASS_SIMILAR_H
#define GRADER_CLASS_SIMILAR_H

#include "grader/class/mark.h"

struct author {
    const struct student *student;
    const char *stored;
};

// All who have handed in one and the same code for a task.
struct same_code {
    const struct task *task;
    char *code_hash; // or ""
    bool is_reference;
    GArray *authors;
};

// Two sets of authors whose files are alike. Where the code is the same, `a` and `b` are one set.
struct resemblance {
    const struct same_code *a, *b;
    double score; // 1 for the same code; else below 1, the share that the two have in common
};

struct similarity {
    GPtrArray *codes;      // of struct same_code
    GHashTable *by_source; // the same, by task and by text without its spaces and comments
    GArray *resemblances;  // the most alike first, and of those the rarest
    char *tool_trouble;    // why near copies were not looked for, or NULL
};

struct similarity similarity_start(void);
// Adds the file that counts for each of the student's tasks.
void similarity_add(struct similarity *similarity, const struct class *class,
                    const struct mark *mark);
void similarity_finish(struct similarity *similarity, const struct class *class);
void similarity_clear(struct similarity *similarity);

#endif
