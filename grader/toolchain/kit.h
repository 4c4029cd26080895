// Where the kit's own files are: labs, solutions, cards, and the sources compiled at run time.
#ifndef GRADER_TOOLCHAIN_KIT_H
#define GRADER_TOOLCHAIN_KIT_H

#include <glib.h>
#include <stdbool.h>

#include "common/card.h"
#include "common/files.h"

// Takes $PEAKLAB_KIT, or else the kit that was installed with this program, or else the nearest
// folder above the program that holds one.
bool kit_open(GError **error);

const char *peaklab_program(void); // the path of this program
const char *kit_root(void);
char *kit_path(const char *relative);

// A card from the user's list or else the kit's. NULL is the one that the simulator stands for by
// default, which no user's list can change.
bool kit_card(struct card *out, const char *name, GError **error);

#endif
