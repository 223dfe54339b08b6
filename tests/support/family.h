// One container of each further kind, for the tests that several kinds share.
#ifndef TESTS_FAMILY_H
#define TESTS_FAMILY_H

#include "support/stamps.h"

#include <firkin/any_map.h>
#include <firkin/bit_set.h>
#include <firkin/interner.h>

#define FK_NAME int_order
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/ordered_map.h>

#define FK_NAME byte_order
#define FK_KEY uint8_t
#include <firkin/ordered_set.h>

#define FK_NAME int_multi
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/multimap.h>

#define FK_NAME players
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#define FK_COLUMNS(ORDERED, HASHED)                                                                \
    ORDERED(int32_t, score) HASHED(uint8_t, team) ORDERED(double, time) HASHED(uint16_t, room)
#include <firkin/column_map.h>

#define FK_NAME int_perfect
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/perfect_map.h>

#define FK_NAME int_slots
#define FK_VALUE uint32_t
#include <firkin/slot_map.h>

#define FK_NAME int_pool
#define FK_VALUE uint32_t
#include <firkin/pool.h>

#define FK_NAME int_deque
#define FK_VALUE uint32_t
#include <firkin/deque.h>

#define FK_NAME int_queue
#define FK_PRIORITY int32_t
#define FK_VALUE uint32_t
#include <firkin/priority_queue.h>

#define FK_NAME int_sorted
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/sorted_map.h>

#define FK_NAME word_sorted
#define FK_KEY uint64_t
#include <firkin/sorted_set.h>

#define FK_NAME int_by_text
#define FK_VALUE uint32_t
#include <firkin/text_map.h>

#endif
