// What a function that sorts by a number returns.
#ifndef COMMON_ORDERING_H
#define COMMON_ORDERING_H

// -1, 0 or 1, for numbers of any type. Each argument is evaluated twice.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
