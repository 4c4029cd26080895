// Opens and saves a class that is being graded. One folder holds all of the class's data. Every
// file there is written atomically, and each grade is stored under a hash of its inputs. So a run
// can be killed at any moment, and the next run does only the missing work.
#ifndef GRADER_CLASS_CLASS_H
#define GRADER_CLASS_CLASS_H

#include "grader/class/gradebook.h"
#include "grader/class/students.h"
#include "grader/handin/expected_files.h"

// The options for opening a class. Every pointer except `folder` and `labs` may be NULL, which
// keeps that setting from the last run.
struct class_request {
    const char *folder;
    const char *download, *course_path, *roster_path;
    const char *gradebook_path, *column;
    const char *const *labs; // ends with NULL; may be empty
    const uint64_t *seed;
    bool removes_download; // remove the download from the class instead of adding it
    bool is_shared;        // other processes may be grading other parts
    bool regrades_all;     // use the kit's current rules, even if earlier marks used others
};

// The `const char *` members of a class and of its parts are kept, as by text_keep, and are
// never freed.
struct class {
    char *folder; // absolute
    struct course *course;
    struct class_file *file;
    struct gradebook *gradebook; // the gradebook that this run fills in, or NULL
    GPtrArray *tasks;            // of every lab, in order
    const char *deadlines;       // from course_deadlines
    struct expected_files expected_files;
    GPtrArray *adjustments;
    GPtrArray *students;
    GPtrArray *remarks, *unmatched; // sentences about the instructor's CSV files
    json_t *last_marks;             // marks.json: the marks that were last published
    // The labs whose rules have changed since they were marked, or NULL. If set, nothing is graded.
    const char *changed_labs;
    const char *card; // the full name of the card that the class is timed on; NULL if none yet
    GHashTable *task_hashes;
    int lock;
};

// Locks and reads the class's folder, which is created if needed, and applies the request.
struct class *class_open(const struct class_request *request, GError **error);
void class_close(struct class *class);
// Releases the lock, so that other processes can work in the class's folder.
void class_unlock(struct class *class);
// Writes class.json and marks.json.
bool class_save(const struct class *class, GError **error);

// Returns the absolute path of a file in the class's folder.
const char *class_path(const struct class *class, const char *name);
// Writes a file in the class's folder. If the content would not change, the file keeps its date.
bool class_write(const struct class *class, const char *name, const char *text, GError **error);
bool class_write_bytes(const struct class *class, const char *name, const char *bytes,
                       size_t size_bytes, GError **error);

// Returns the path in store/ of each different file for the task, in the uploads of the student
// `only`, or of all students if `only` is NULL.
GPtrArray *class_files_for(const struct class *class, const struct task *task,
                           const struct student *only);

#endif
