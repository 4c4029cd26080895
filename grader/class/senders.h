// What has been handed in. A sender is whoever a download names: a student, a group or a
// repository. students.h works out which students each one stands for.
#ifndef GRADER_CLASS_SENDERS_H
#define GRADER_CLASS_SENDERS_H

#include <jansson.h>

#include "grader/class/arrival.h"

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
    DELIVERY_NO_SOURCE, // missing, and so is every other source file
    DELIVERY_HELD,      // a person has to say which file is meant
    DELIVERY_UNCHANGED, // the file is empty, or is the starter
    DELIVERY_WORK,
    DELIVERY_PICKED, // by adjustments.csv
    DELIVERY_STATE_COUNT
};

// What one upload has for one of the files that the labs ask for. With an empty `file` it is a
// document that may hold written answers, and an empty `lab` then means any lab.
struct delivery {
    char *lab, *file;
    char *from;   // its path in the upload, or ""
    char *stored; // its path in the class's folder, or ""
    enum delivery_state state;
    char *remark; // what was odd about it, or ""
};

// The files that a sender handed in at one time.
struct upload {
    int number;    // counts through the whole class, in the order that uploads were first read
    char *listing; // the path of the list of its files; "" if format 1 kept only those that counted
    gint64 serial; // the course system's number for it, which a group's members share; or 0
    struct arrival arrival;
    char *matched_for; // the tasks and picks that the deliveries were found for, as a hash
    GArray *deliveries;
    GPtrArray *remarks; // sentences
};

struct sender {
    enum layout layout;
    char *id, *name, *email; // "" where unknown
    int latest_number;       // of its upload in the last download that had one
    GPtrArray *uploads;
};

static inline bool layout_is_canvas(enum layout layout) {
    return layout == LAYOUT_CANVAS || layout == LAYOUT_CANVAS_ANONYMOUS;
}

const char *layout_name(enum layout layout); // "canvas"
enum layout layout_named(const char *name);  // LAYOUT_COUNT if there is none such

// Returns an empty array of pointers to struct sender, which frees them.
GPtrArray *senders_new(void);
// Returns the sender with this layout, id and name, which it adds if there is none.
struct sender *senders_add(GPtrArray *senders, enum layout layout, const char *id, const char *name,
                           const char *email);
struct upload *sender_add_upload(struct sender *sender, int number, const char *listing);

// Returns whether the course system has given both senders the same upload.
bool senders_share_upload(const struct sender *a, const struct sender *b);

// Adds a copy of the delivery. A text that is NULL becomes "".
void upload_add_delivery(struct upload *upload, struct delivery delivery);
// Returns NULL if the file was not looked for.
const struct delivery *upload_delivery(const struct upload *upload, const char *lab,
                                       const char *file);

json_t *json_of_senders(const GPtrArray *senders);
bool senders_add_json(GPtrArray *senders, json_t *list, json_error_t *problem);

#endif
