// A struct with every kind of field that hero.h lacks, for C and C++ tests. Its types are part of
// what tests/stored/v3 holds.
#ifndef TESTS_MAGE_H
#define TESTS_MAGE_H

#include <firkin/declare.h>

// None is 0, which is then a value with no name.
FK_ENUM(school, (FIRE, VALUE(3)), FROST, (SHADOW, VALUE(-2)), (STORM, VALUE(900)));

FK_STRUCT(quat, (float, x), (float, y), (float, z), (float, w, DEFAULT(1)));
FK_UNION(charm, (bool, is_lit), (char, rune, STRING(5)));
FK_STRUCT(bolt, (school, kind), (float, power, QUANTIZED(1, 9, 4)), (charm, tip),
          (uint8_t, seed, UNSENT));
FK_UNION(spell, idle, (bolt, cast), (fk_entity, chase), (double, rest, STEP(0.25)),
         (int8_t, chant, INT(3), ARRAY(3)));

// clang-format off
FK_STRUCT(mage,
          (school, favourite),
          (float, yaw, ANGLE(-180, 180, 9)),
          (spell, current),
          (quat, facing, ROTATION(9)),
          (float, height, STEP(0.01)),
          (uint16_t, luck, MAYBE),
          (spell, queue, BOUNDED(2)));
// clang-format on

#endif
