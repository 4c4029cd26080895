// The release. tools/install.mk reads it from here to name the archive.
#ifndef GRADER_VERSION_H
#define GRADER_VERSION_H

#define PEAKLAB_VERSION "1.0"

#endif
