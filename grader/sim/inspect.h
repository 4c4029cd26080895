// Answers questions about the simulator's memory, which no GPU could answer.
#ifndef GRADER_SIM_INSPECT_H
#define GRADER_SIM_INSPECT_H

#include "grader/sim/sim.h"

// Returns the device's heap, or NULL if the device is not a simulator (in sim.c).
const struct heap *sim_heap(const struct device *device);

// Returns whether the device is a simulator that knows the state of every byte. The other functions
// need such a device.
bool sim_checks_memory(const struct device *device);

// Describes an address in an allocation, such as "byte 12 of `out`". The caller frees the text.
char *sim_describe_address(const struct device *device, device_address address);

// Returns how many bytes of a range nothing has written, and stores the address of the first.
uint64_t sim_count_unwritten(device_address *first, const struct device *device,
                             device_address address, uint64_t size_bytes);

#endif
