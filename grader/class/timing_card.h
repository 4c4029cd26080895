// Reads and writes card.txt, which names the one GPU model that a class is timed on.
#ifndef GRADER_CLASS_TIMING_CARD_H
#define GRADER_CLASS_TIMING_CARD_H

#include "grader/class/class.h"

// Reads card.txt into class->card, and returns whether the file exists. If the course file now
// names another card, class->card is not set, so the times from the old card no longer count.
bool class_read_card(struct class *class);

// Returns whether the class may be timed on this card. The first card that is accepted is saved,
// and other cards are refused from then on.
bool class_claim_card(struct class *class, const char *name, GError **error);

#endif
