// What the stored files hold. The types of the samples and of the zoo are part of that.
#ifndef TESTS_EXHIBITS_H
#define TESTS_EXHIBITS_H

#include "support/guild.h"
#include "support/wire.h"
#include "support/zoo.h"

#include <stdio.h>

/// A block and a payload are of a sample of the first count, and a delta leads to the second.
enum { OLD_COUNT = 20, NEW_COUNT = 27 };
enum { EXHIBIT_WORLD_SIZE = 1 << 19 };

/// Its values are heroes.
static const FK_UNUSED fk_component HERO_CAGE = {FIRST_CAGE + FK_KIND_MAP - 1};

/// The header of the guild's save.
FK_STRUCT(exhibit_header, (char, name, STRING(8)), (school, favourite));
enum { EXHIBIT_GAME_VERSION = 5 };

/// The mages of the guild, by row, as they are or after more edits.
static inline fk_container mages_of(fk_type *type, const fk_world *guild, size_t edits) {
    const fk_field value = fk_field_of_schema(&mage_schema);
    fk_container made;
    dice rng = {1};
    assert_ok(fk_type_init(type, FK_KIND_ARRAY, NULL, &value));
    assert_ok(fk_container_init(&made, type, fk_heap(), 0));
    for (uint32_t row = 0; row < fk_world_count_of(guild, MAGE); row++) {
        mage one = mage_data(guild, MAGE)[row];
        for (size_t i = 0; i < edits; i++) edit_mage(&rng, &one);
        assert_ok(fk_container_put(&made, &row, &one));
    }
    return made;
}

static inline const char *name_of_mode(fk_mode mode, bool is_delta) {
    static const char *const names[2][2] = {{"payload", "delta"}, {"raw-payload", "raw-delta"}};
    return names[mode][is_delta];
}

/// It lasts until the next call.
static inline const char *exhibit_path(const char *directory, const char *name,
                                       const char *suffix) {
    static char path[4096];
    assert_in_range(snprintf(path, sizeof path, "%s/%s.%s", directory, name, suffix), 1,
                    sizeof path - 1);
    return path;
}

#endif
