// Turns a kernel's mangled symbol into the name that its author wrote.
#ifndef GRADER_PTX_KERNEL_NAMES_H
#define GRADER_PTX_KERNEL_NAMES_H

#include <stdint.h>

// Returns a kernel's name with no parameters: "transpose<32>" for _Z9transposeILi32EEvPfPKfi.
char *kernel_name(const char *mangled);
// Returns a launch as it would be written: "transpose<32><<<(8, 8), 256>>>".
char *launch_title(const char *mangled, const uint32_t grid[3], const uint32_t block[3]);

#endif
