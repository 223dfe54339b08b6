// What the stored files hold. The types of the samples and of the zoo are part of that.
#ifndef TESTS_EXHIBITS_H
#define TESTS_EXHIBITS_H

#include "support/wire.h"
#include "support/zoo.h"

#include <stdio.h>

/// A block and a payload are of a sample of the first count, and a delta leads to the second.
enum { OLD_COUNT = 20, NEW_COUNT = 27 };
enum { EXHIBIT_WORLD_SIZE = 1 << 19, EXHIBIT_PACKET_SIZE = 300 };

/// Its values are heroes.
static const FK_UNUSED fk_component HERO_CAGE = {FIRST_CAGE + FK_KIND_MAP - 1};

/// The records of an exchange. Each is one of these bytes, two of size, and a packet if it has one.
enum { TO_CLIENT = 'c', TO_SERVER = 's', TICK = 't', LOAD_NEW = 'n' };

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
