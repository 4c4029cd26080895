// Finds students whose files compile to the same code, or are nearly the same text. It only lists
// them: no mark depends on it.
#ifndef GRADER_CLASS_SIMILAR_H
#define GRADER_CLASS_SIMILAR_H

#include "grader/class/mark.h"

struct author {
    const struct student *student;
    const char *stored;
};

// The students who handed in identical code for one task.
struct same_code {
    const struct task *task;
    const char *code_hash; // or ""
    bool is_reference;
    GArray *authors;
};

// Two sets of authors whose files are alike. For identical code, `a` equals `b`.
struct resemblance {
    const struct same_code *a, *b;
    double score; // 1 for identical code; otherwise the shared fraction, which is below 1
};

struct similarity {
    GPtrArray *codes;         // of struct same_code
    GHashTable *by_source;    // `codes`, indexed by task and by source without spaces and comments
    GArray *resemblances;     // most alike first; among equals, fewest authors first
    const char *tool_trouble; // why near copies were not looked for, or NULL
};

struct similarity similarity_start(void);
// Adds the file that counts for each of the student's tasks.
void similarity_add(struct similarity *similarity, const struct class *class,
                    const struct mark *mark);
void similarity_finish(struct similarity *similarity, const struct class *class);
void similarity_clear(struct similarity *similarity);

#endif
