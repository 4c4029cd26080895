// Holds the senders of a class and their uploads. A sender is whoever a download names: a student,
// a group or a repository. students.h works out which students own each sender's work.
#ifndef GRADER_CLASS_SENDERS_H
#define GRADER_CLASS_SENDERS_H

#include "common/text.h"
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

// What a course system (Canvas, Moodle or Gradescope) says about an upload's arrival. "Late" and
// "on time" refer to its own deadline. If two reports on one upload differ, the kind that is listed
// first here wins.
enum arrival_kind {
    ARRIVED_AT,           // at the time `seconds`, counted from 1970
    ARRIVED_IN_EXTENSION, // on time, by an extension that the system has granted
    ARRIVED_ON_TIME,
    ARRIVED_LATE_BY,       // late by `seconds`
    ARRIVED_A_DAY_ASSUMED, // late; an old class folder (format 1) counted it as one day
    ARRIVED_LATE,          // late by an amount that the system does not give
    ARRIVAL_OUT_OF_DATE,   // the Moodle worksheet and the download describe different uploads
    ARRIVAL_UNSTATED,
};

struct arrival {
    enum arrival_kind kind;
    gint64 seconds;
    bool is_disputed; // another worksheet row reported this upload as later
    // The time that a Moodle worksheet shows, or "". The worksheet does not name the time zone.
    char clock[96];
};

// Returns whether report `a` wins over `b`: its kind is listed first, or the kinds are equal and
// `a` is earlier.
static inline bool arrival_is_better(const struct arrival *a, const struct arrival *b) {
    return a->kind != b->kind ? a->kind < b->kind : a->seconds < b->seconds;
}

// Returns whether the arrival in a new download (`now`) could belong to an already `known` upload.
static inline bool arrival_may_be_same(const struct arrival *known, const struct arrival *now) {
    if (now->kind == ARRIVAL_UNSTATED)
        return true;
    if (known->kind == ARRIVED_A_DAY_ASSUMED)
        return now->kind == ARRIVED_LATE;
    return known->kind == now->kind && known->seconds == now->seconds;
}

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
                // The path of its file listing; "" for format 1, which kept only matched files.
    const char *listing;
    gint64 serial; // the course system's number for it, which a group's members share; or 0
    struct arrival arrival;
    // A hash of the expected and picked files that `deliveries` was built for.
    const char *matched_for;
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
