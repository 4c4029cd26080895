// The ledger remembers which bytes each piece of device work has used, and finds the work that uses
// the same bytes in no fixed order. Work is entered in the order in which it was issued.
#ifndef GRADER_RUNTIME_LEDGER_H
#define GRADER_RUNTIME_LEDGER_H

#include "grader/device/device.h"
#include "grader/runtime/stream_order.h"

// A use of a byte that conflicts with another. A write conflicts with every use, and a read with
// an atomic update.
struct conflict {
    const struct stream_work *other; // NULL if there is no conflict
    device_address address;
    enum use_kind kind, other_kind;
};

struct ledger *ledger_new(void);
void ledger_free(struct ledger *ledger);
// Forgets all work. Call it when all work is finished.
void ledger_clear(struct ledger *ledger);

// Starts to enter a piece of work, whose bytes the next two functions then take.
void ledger_begin(struct ledger *ledger, struct stream_work *work);
void ledger_add_sector(struct ledger *ledger, const struct sector_use *use);
void ledger_add_range(struct ledger *ledger, device_address address, uint64_t size_bytes,
                      enum use_kind kind);
// Returns the work's conflict with earlier work at the lowest address. It is valid until the ledger
// next changes.
struct conflict ledger_end(struct ledger *ledger);

// Returns the first conflict that this use of a range by the host has with unfinished work, other
// than kernels that signal the host.
struct conflict ledger_check_host(const struct ledger *ledger, device_address address,
                                  uint64_t size_bytes, enum use_kind kind);

#endif
