#include "base/hash_lanes.h"

uint64_t fk_hash_long(const void *data, size_t size, uint64_t seed) {
    const unsigned char *bytes = data;
    const unsigned char *end = bytes + size;
    fk_hash_lanes lanes = fk_lanes_begin(seed);
    for (; end - bytes > 64; bytes += 64) fk_lanes_absorb(&lanes, bytes);
    return fk_lanes_finish(&lanes, end - 64, size);
}
