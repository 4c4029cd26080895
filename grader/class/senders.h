// Holds the senders of a class and their uploads. A sender is whoever a download names: a student,
// a group or a repository. students.h works out which students own each sender's work.
#ifndef GRADER_CLASS_SENDERS_H
#define GRADER_CLASS_SENDERS_H

#include "common/text.h"
#include "grader/class/arrival.h"
#include "grader/output/json_fields.h"

// How a download names and arranges its files.
enum layout {
    LAYOUT_MOODLE,
    LAYOUT_CANVAS_ANONYMOUS,
    LAYOUT_CANVAS,
    LAYOUT_FOLDERS,
    LAYOUT_GRADESCOPE,
    LAYOUT_COUNT
};

enum delivery_state {
    DELIVERY_MISSING,
    DELIVERY_NO_SOURCE, // missing, and so are all other source files
    DELIVERY_HELD,      // the instructor has to say which file is meant
    DELIVERY_UNCHANGED, // the file is empty, or is the starter
    DELIVERY_WORK,
    DELIVERY_PICKED, // the instructor picked the file in adjustments.csv
};

// The file that one upload supplies for a file that the labs expect. If `file` is "", this is
// instead a document that may hold written answers, and a `lab` of "" then means any lab.
struct delivery {
    const char *lab, *file;
    const char *from;   // its path in the upload, or ""
    const char *stored; // its path in the class's folder, or ""
    enum delivery_state state;
    const char *remark; // what was odd about it, or ""
};

// The files that a sender handed in at one time.
struct upload {
    int number; // numbered across the class, in the order that uploads were first read
    const char
        *listing;  // the path of its file listing; "" for format 1, which kept only matched files
    gint64 serial; // the course system's number for it, which a group's members share; or 0
    struct arrival arrival;
    const char
        *matched_for; // a hash of the expected and picked files that `deliveries` was built for
    GPtrArray *deliveries;
    GPtrArray *remarks; // sentences
};

struct sender {
    enum layout layout;
    const char *id, *name, *email; // "" where unknown
    int latest_number; // the number of its last upload in the latest download that had one
    GPtrArray *uploads;
};

static inline bool layout_is_canvas(enum layout layout) {
    return layout == LAYOUT_CANVAS || layout == LAYOUT_CANVAS_ANONYMOUS;
}

const char *layout_name(enum layout layout); // "canvas"; NULL for LAYOUT_COUNT
enum layout layout_named(const char *name);  // LAYOUT_COUNT if the name is unknown

// For class.json: the table of a sender's fields, and a function that returns an empty sender.
extern const struct field sender_fields[];
void *sender_new(void);

// Returns an empty array of pointers to struct sender. The array owns its elements.
GPtrArray *senders_new(void);
// Returns the sender with this layout, id and name, adding it first if it is new.
struct sender *senders_add(GPtrArray *senders, enum layout layout, const char *id, const char *name,
                           const char *email);
struct upload *sender_add_upload(struct sender *sender, int number, const char *listing);

// Returns whether the course system has given both senders the same upload.
bool senders_share_upload(const struct sender *a, const struct sender *b);

// Adds a copy of the delivery to the upload. NULL strings become "".
void upload_add_delivery(struct upload *upload, struct delivery delivery);
// Returns the upload's delivery for a lab's file, or NULL if that file was not looked for.
const struct delivery *upload_delivery(const struct upload *upload, const char *lab,
                                       const char *file);

#endif
