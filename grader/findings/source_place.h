// A line of the user's source, which a finding or a count can point at.
#ifndef GRADER_FINDINGS_SOURCE_PLACE_H
#define GRADER_FINDINGS_SOURCE_PLACE_H

struct source_place {
    const char *file; // NULL without line information
    int line;
};

#endif
