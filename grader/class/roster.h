// class.json: who is in the class, which file counts for each task, and what the run was asked for.
#ifndef GRADER_CLASS_ROSTER_H
#define GRADER_CLASS_ROSTER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// One of the files that the labs ask for.
struct delivery {
    char *lab, *file;
    char *from;   // its path in what the student handed in, or ""
    char *stored; // its path in the class's folder; "" if none was taken
    bool is_held; // none was taken, and a person has to look
};

struct student {
    char *id, *name, *email; // "" where unknown
    gint64 time_s;           // of the newest work taken, or 0
    bool is_late;            // says the course system
    GArray *deliveries;
    GPtrArray *remarks; // sentences
};

struct roster {
    char *course_path; // or ""
    char *labs;        // that were asked for, whatever the course file says, with commas; or ""
    char *layout;
    uint64_t seed;
    GPtrArray *students;
    GPtrArray *strays; // sentences on what is nobody's
};

struct roster *roster_new(void);
struct roster *roster_read(const char *path, GError **error);
bool roster_write(const struct roster *roster, const char *path, GError **error);
void roster_free(struct roster *roster);

struct student *roster_add(struct roster *roster, const char *id, const char *name,
                           const char *email);
// The one with exactly this id; else the only one whose id or address matches; else NULL.
const struct student *roster_find(const struct roster *roster, const char *id);

void student_add_delivery(struct student *student, const char *lab, const char *file,
                          const char *from, const char *stored, bool is_held);
// NULL if the file was not looked for.
const struct delivery *student_delivery(const struct student *student, const char *lab,
                                        const char *file);
// The id as a name that is safe for a file.
char *student_file_name(const struct student *student, const char *suffix);

#endif
