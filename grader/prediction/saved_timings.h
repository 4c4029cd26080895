// Saves and reads the constants that `peak --timings` measured on the user's own cards. The file is
// like common/timings.ini, with a section for each card. No mark may depend on it.
#ifndef GRADER_PREDICTION_SAVED_TIMINGS_H
#define GRADER_PREDICTION_SAVED_TIMINGS_H

#include "grader/prediction/machine.h"

// The value of a constant for a unit that the card lacks. It is not saved.
#define NOT_MEASURED (-1.0)

// A constant that has a probe, with the range outside which a value cannot be true.
struct saved_constant {
    const char *name;
    size_t offset; // in struct machine
    double least, most;
};

// The constants that the file may hold. An entry with a NULL name ends the list.
extern const struct saved_constant saved_constants[];

double saved_value(const struct machine *machine, const struct saved_constant *constant);

// Returns the path of the user's file, which need not exist. $PEAKLAB_TIMINGS may name it.
char *saved_timings_path(void);

// Lays the saved section for machine->card over the constants. With no file or no such section, or
// after a failure, the machine is unchanged.
bool machine_add_saved(struct machine *machine, GError **error);

// Replaces the section for measured->card, and keeps the rest of the file. If any value is out of
// its range, this fails and leaves the file as it was.
bool saved_timings_write(const struct machine *measured, GError **error);

#endif
