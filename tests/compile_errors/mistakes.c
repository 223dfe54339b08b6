// This compiles as C and as C++. Each MISTAKE_ macro changes one line so that it must not.
#include "../support/hero.h"

#include <firkin/any_map.h>
#include <firkin/codec.h>

typedef struct cell {
    int32_t x, y;
} cell;

typedef struct other {
    float a, b;
} other;

typedef struct tile {
    uint16_t height;
    cell place;
    uint8_t *decals, layers[2], kind;
    float slope;
    int8_t few, many[128];
#ifdef MISTAKE_NOT_TRIVIAL
    ~tile() {}
#endif
} tile;

static const fk_field cell_fields[] = {FK_FIELD_I32(cell, x), FK_FIELD_I32(cell, y)};
FK_SCHEMA(cell, cell_fields);
static const fk_field other_fields[] = {FK_FIELD_F32(other, a), FK_FIELD_F32(other, b)};
FK_SCHEMA(other, other_fields);

static const fk_field tile_fields[] = {
#if defined(MISTAKE_FIELD_SIZE)
    FK_FIELD_U32(tile, height),
#elif defined(MISTAKE_FIELD_SIGN)
    FK_FIELD_I16(tile, height),
#elif defined(MISTAKE_FIELD_BITS)
    FK_FIELD_UINT(tile, height, 17),
#elif defined(MISTAKE_FIELD_STRUCT)
    FK_FIELD_STRUCT(tile, place, other),
#elif defined(MISTAKE_FIELD_ELEMENT)
    FK_FIELD_ARRAY(tile, layers, U16),
#elif defined(MISTAKE_FIELD_COUNT)
    FK_FIELD_BOUNDED(tile, layers, slope, U8),
#elif defined(MISTAKE_FIELD_CHOICES)
    FK_FIELD_ENUM(tile, kind, 257),
#elif defined(MISTAKE_FIELD_SIGNED_CHOICES)
    FK_FIELD_ENUM(tile, few, 129),
#elif defined(MISTAKE_FIELD_SIGNED_COUNT)
    FK_FIELD_BOUNDED(tile, many, few, I8),
#elif defined(MISTAKE_FIELD_LEVELS)
    FK_FIELD_QUANTIZED(tile, slope, 0, 1, 33),
#elif defined(MISTAKE_FIELD_STRING)
    FK_FIELD_UNSENT(tile, layers, STRING),
#elif defined(MISTAKE_POINTER_AS_ARRAY)
    FK_FIELD_ARRAY(tile, decals, U8),
#else
    FK_FIELD_ENUM(tile, kind, 256),
    FK_FIELD_U16(tile, height),
    FK_FIELD_STRUCT(tile, place, cell),
#endif
};
FK_SCHEMA(tile, tile_fields);

#ifndef MISTAKE_NO_NAME
#define FK_NAME grid
#endif
#define FK_KEY cell
#ifndef MISTAKE_NO_HASH
#define FK_KEY_SCHEMA cell_schema
#endif
#ifdef MISTAKE_ARRAY
typedef tile column[3];
#define FK_VALUE column
#else
#define FK_VALUE tile
#endif
#include <firkin/map.h>

bool has_tile(const grid *map, cell place, other elsewhere) {
    (void)place;
    (void)elsewhere;
#ifdef MISTAKE_KEY_TYPE
    return grid_contains(map, elsewhere);
#else
    return grid_contains(map, place);
#endif
}

// Names that the stamp could trip over.
typedef uint8_t self;

#define FK_NAME ranking
#define FK_KEY int
#define FK_VALUE int
#if defined(MISTAKE_COLUMN_TYPE)
#define FK_COLUMNS(ORDERED, HASHED) ORDERED(cell, place)
#elif defined(MISTAKE_MANY_COLUMNS)
#define FOUR(AS, a) AS(int, a##1) AS(int, a##2) AS(int, a##3) AS(int, a##4)
#define FK_COLUMNS(ORDERED, HASHED)                                                                \
    FOUR(HASHED, a) FOUR(HASHED, b) FOUR(HASHED, c) FOUR(HASHED, d) ORDERED(int, e)
#elif !defined(MISTAKE_NO_COLUMNS)
#define FK_COLUMNS(ORDERED, HASHED) ORDERED(self, self) HASHED(int64_t, value)
#endif
#include <firkin/column_map.h>

fk_status put_cell(fk_any_map *map, const cell *place) {
#ifdef MISTAKE_ANY_STRUCT
    return FK_ANY_MAP_PUT_STRUCT(map, "place", other, place);
#else
    return FK_ANY_MAP_PUT_STRUCT(map, "place", cell, place);
#endif
}

typedef struct largest_key {
#if defined(MISTAKE_KEY_SIZE)
    char bytes[FK_MAX_KEY_SIZE + 1];
#elif defined(MISTAKE_ALIGN)
    FK_ALIGNAS(2 * FK_MAX_ALIGN) char bytes[1];
#else
    char bytes[FK_MAX_KEY_SIZE];
#endif
} largest_key;

typedef struct bulk {
#ifdef MISTAKE_VALUE_SIZE
    char bytes[FK_MAX_VALUE_SIZE];
#endif
    char last;
} bulk;

#define FK_NAME bulky
#define FK_KEY largest_key
#define FK_KEY_BYTES
#define FK_VALUE bulk
#include <firkin/map.h>

#define FK_NAME handles
#define FK_VALUE fk_handle
#include <firkin/array.h>

fk_mode raw_mode(void) {
#if defined(MISTAKE_RAW_STRUCT)
    return FK_MODE_RAW_FOR(grid);
#elif defined(MISTAKE_RAW_REFERENCE)
    return FK_MODE_RAW_FOR(handles);
#elif defined(MISTAKE_RAW_ANY)
    return FK_MODE_RAW_FOR(fk_any_map);
#else
    return FK_MODE_RAW_FOR(ranking);
#endif
}
