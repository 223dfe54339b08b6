// A struct with every kind of field, for C and C++ tests.
#ifndef TESTS_HERO_H
#define TESTS_HERO_H

#include <firkin/schema.h>

typedef struct spot {
    float x;
    int8_t floor;
} spot;

static const fk_field spot_fields[] = {
    FK_FIELD_CLAMPED(spot, x, -100, 100, 12),
    FK_FIELD_INT(spot, floor, 4),
};
FK_SCHEMA(spot, spot_fields);

typedef enum temper { CALM, ANGRY, AFRAID, MOOD_COUNT } temper;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the tests need padding.
typedef struct hero {
    bool is_alive;
    uint32_t gold;
    char initial;
    temper mood;
    double age;
    double luck;
    char name[6];
    spot home;
    uint16_t skills[3];
    spot path[4];
    uint8_t path_count;
    fk_string32 titles[2];
    fk_handle weapon;
    fk_entity target;
    int64_t secret;
    float memories[2];
    int memory_count;
} hero;

static const fk_field hero_fields[] = {
    FK_FIELD_BOOL(hero, is_alive),
    FK_FIELD_UINT(hero, gold, 20),
    FK_FIELD_CHAR(hero, initial),
    FK_FIELD_ENUM(hero, mood, MOOD_COUNT),
    FK_FIELD_F64(hero, age),
    FK_FIELD_CLAMPED(hero, luck, 0.1, 0.9, 5),
    FK_FIELD_STRING(hero, name),
    FK_FIELD_STRUCT(hero, home, spot),
    FK_FIELD_ARRAY(hero, skills, UINT(9)),
    FK_FIELD_BOUNDED(hero, path, path_count, STRUCT(spot)),
    FK_FIELD_ARRAY(hero, titles, STRING),
    FK_FIELD_UNSENT(hero, secret, I64),
    FK_FIELD_HANDLE(hero, weapon),
    FK_FIELD_ENTITY(hero, target),
    FK_FIELD_UNSENT(hero, memories, BOUNDED(memory_count, QUANTIZED(0, 1, 2))),
};
FK_SCHEMA(hero, hero_fields);

#endif
