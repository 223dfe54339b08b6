// Schemas that each forget one member, which lies where padding would be without it. C and C++
// tell that in different ways, so both run these tests.
#ifndef TESTS_FORGETFUL_H
#define TESTS_FORGETFUL_H

#include <firkin/schema.h>

typedef struct loot {
    fk_entity foe;
    int32_t hp, gold;
} loot;
static const fk_field loot_fields[] = {FK_FIELD_ENTITY(loot, foe), FK_FIELD_I32(loot, hp)};
FK_SCHEMA(loot, loot_fields);

typedef struct flags {
    fk_string128 names[30];
    uint8_t level;
    bool is_hidden;
    float speed;
    uint8_t team;
} flags;
static const fk_field flags_fields[] = {FK_FIELD_U8(flags, team),
                                        FK_FIELD_ARRAY(flags, names, STRING),
                                        FK_FIELD_U8(flags, level), FK_FIELD_F32(flags, speed)};
FK_SCHEMA(flags, flags_fields);

typedef struct mass {
    double kilos;
    float drag, lift;
} mass;
static const fk_field mass_fields[] = {FK_FIELD_F64(mass, kilos), FK_FIELD_F32(mass, drag)};
FK_SCHEMA(mass, mass_fields);

typedef struct convoy {
    uint8_t count;
    mass cars[3];
} convoy;
static const fk_field convoy_fields[] = {FK_FIELD_BOUNDED(convoy, cars, count, STRUCT(mass))};
FK_SCHEMA(convoy, convoy_fields);

// These forget nothing.

typedef struct padded {
    uint8_t tag;
    double weight;
    union {
        float width;
        uint32_t bits;
    } size;
    uint16_t grid[20000];
} padded;
static const fk_field padded_fields[] = {FK_FIELD_U8(padded, tag), FK_FIELD_F64(padded, weight),
                                         FK_FIELD_F32(padded, size.width),
                                         FK_FIELD_ARRAY(padded, grid, U16)};
FK_SCHEMA(padded, padded_fields);

static void assert_one_gap(const fk_schema *schema, const fk_schema *at_fault, size_t offset) {
    fk_schema_gap gap;
    assert_int_equal(fk_schema_gaps(schema, &gap, 1), 1);
    assert_ptr_equal(gap.schema, at_fault);
    assert_int_equal(gap.offset, offset);
}

TEST(a_member_that_could_be_padding_is_a_gap) {
    assert_one_gap(&loot_schema, &loot_schema, offsetof(loot, gold));
    assert_one_gap(&flags_schema, &flags_schema, offsetof(flags, is_hidden));
    assert_one_gap(&convoy_schema, &mass_schema, offsetof(mass, lift));
}

TEST(real_padding_is_none) {
    typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): that is what is tested.
        uint8_t tag;
        FK_ALIGNAS(32) float lanes[3];
    } lanes8;
    static const fk_field lanes8_fields[] = {FK_FIELD_U8(lanes8, tag),
                                             FK_FIELD_ARRAY(lanes8, lanes, F32)};
    FK_SCHEMA(lanes8, lanes8_fields);
    assert_int_equal(fk_schema_gaps(&lanes8_schema, NULL, 0), 0);
    assert_int_equal(fk_schema_gaps(&padded_schema, NULL, 0), 0);
}

#endif
