// Containers that several tests use.
#ifndef TESTS_STAMPS_H
#define TESTS_STAMPS_H

#include <firkin/string.h>

#define FK_NAME ints
#define FK_VALUE int32_t
#include <firkin/array.h>

#define FK_NAME int_map
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

#define FK_NAME word_set
#define FK_KEY uint64_t
#include <firkin/set.h>

#endif
