// Compares two numbers, for the comparison function of a sort.
#ifndef COMMON_ORDERING_H
#define COMMON_ORDERING_H

// Gives -1 if a < b, 1 if a > b, and otherwise 0. Each argument is evaluated twice.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
