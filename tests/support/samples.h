// Filled containers of every kind, made and used through the erased interface alone.
#ifndef TESTS_SAMPLES_H
#define TESTS_SAMPLES_H

#include "support/support.h"

#include <firkin/container.h>

/// Room for a key and a value of any sample.
typedef struct sample_entry {
    uint64_t key[4], value[8];
    char text[32];
} sample_entry;

#define LAST_KIND FK_KIND_TEXT_MAP
/// The files in stored/v1 have those up to this one.
#define LAST_RELEASED_KIND FK_KIND_POOL
#define FOR_EACH_KIND(kind) for (fk_kind kind = FK_KIND_ARRAY; (kind) <= LAST_KIND; (kind)++)

/// Such as "ordered_map".
const char *name_of_kind(fk_kind kind);

const fk_type *sample_type(fk_kind kind);

/// The entry for a number. Numbers below 250 give different keys, except in a multimap.
void make_sample_entry(fk_kind kind, uint32_t number, sample_entry *entry);

/// Has had the entries of the first `count` numbers, and lost some of them where it can.
fk_container make_sample(fk_kind kind, fk_allocator allocator, uint32_t count);

#endif
