// Allocators that hold the library to its contract.
#ifndef TESTS_HOSTS_H
#define TESTS_HOSTS_H

#include <firkin/allocator.h>

/// Moves a block at every resize, fills new bytes with `dirt ^ 0xA5`, and checks the sizes that it
/// is given. A zeroed one never fails.
typedef struct strict_host {
    bool is_rationed; ///< Then only `ration` more requests for memory succeed.
    size_t ration;
    bool relents;   ///< After one refusal it is rationed no more.
    bool is_single; ///< One resizable buffer: asking for a second fails the test.
    unsigned char dirt;
    size_t requests, refusals, live_blocks;
} strict_host;

fk_allocator strict_allocator(strict_host *host);

typedef struct meter {
    size_t bytes, peak, requests;
} meter;

/// The heap, with what is taken from it counted.
fk_allocator metered(meter *m);

#endif
