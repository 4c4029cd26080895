// card.txt: the one card that a class is timed on.
#ifndef GRADER_CLASS_TIMING_CARD_H
#define GRADER_CLASS_TIMING_CARD_H

#include "grader/class/class.h"

// Whether the class has been timed on any card. Once the course has moved to another, that card is
// not the class's, and the times taken on it no longer count.
bool class_read_card(struct class *class);

// Whether the class may be timed on this card. The first that may becomes the only one.
bool class_claim_card(struct class *class, const char *name, GError **error);

#endif
