#include "world/alias.h"

#include <firkin/detail/bits.h>
#include <firkin/text.h>

static const char *text_at(fk_names names, size_t index, size_t offset) {
    return fk_load_c_string((const char *)names.items + index * names.stride + offset);
}

static size_t find_name(fk_names names, fk_text wanted) {
    for (size_t i = 0; i < names.count; i++) {
        const char *name = text_at(names, i, 0);
        if (strncmp(name, wanted.data, wanted.size) == 0 && !name[wanted.size]) return i;
    }
    return FK_NO_NAME;
}

static size_t find_own(fk_names saved, fk_names current, size_t index) {
    return find_name(saved, fk_text_of(text_at(current, index, 0)));
}

static size_t find_aliased(fk_names saved, fk_names current, size_t index) {
    size_t found = FK_NO_NAME;
    for (const char *rest = text_at(current, index, current.alias_offset);
         *rest && found == FK_NO_NAME;) {
        fk_text alias = {rest, strcspn(rest, ",")};
        rest += alias.size + strspn(rest + alias.size, ", ");
        while (alias.size && alias.data[alias.size - 1] == ' ') alias.size--;
        found = find_name(saved, alias);
    }
    return found;
}

// The saved one of its own name, unless a renamed one has a claim to that. `start` ends a cycle.
static size_t find_unclaimed(fk_names saved, fk_names current, size_t index, size_t start) {
    const size_t own = find_own(saved, current, index);
    for (size_t other = 0; other < current.count && own != FK_NO_NAME; other++)
        if (other != start && find_aliased(saved, current, other) == own &&
            find_unclaimed(saved, current, other, start) == FK_NO_NAME)
            return FK_NO_NAME;
    return own;
}

size_t fk_find_saved(fk_names saved, fk_names current, size_t index) {
    const size_t own = find_unclaimed(saved, current, index, index);
    return own != FK_NO_NAME ? own : find_aliased(saved, current, index);
}
