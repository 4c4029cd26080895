// Finds the kit's own files: labs, solutions, cards, and the sources compiled at run time.
#ifndef GRADER_TOOLCHAIN_KIT_H
#define GRADER_TOOLCHAIN_KIT_H

#include <glib.h>
#include <stdbool.h>

#include "common/card.h"
#include "common/files.h"

// Finds the kit's root folder: $PEAKLAB_KIT, or else the kit that was installed with this program,
// or else the nearest folder above the program that holds a kit. Adds its .deps/bin to PATH.
bool kit_open(GError **error);

const char *peaklab_program(void); // the path of this program
const char *kit_root(void);
// Returns the full path of a file of the kit. A path that is already absolute is only copied.
char *kit_path(const char *relative);
// Returns the part of a path below the kit's root, or the whole path if it is outside the kit.
const char *kit_relative(const char *path);

// Looks up a card by name in the user's list, and then in the kit's. A NULL name gives the
// simulator's default card, which always comes from the kit's list.
bool kit_card(struct card *out, const char *name, GError **error);
// Looks up a card in the kit's list alone, which is the same on every machine.
bool kit_listed_card(struct card *out, const char *name, GError **error);

#endif
