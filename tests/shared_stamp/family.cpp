#include "inventory.h"

#include "support/family.h"

bool use_family_in_cpp(fk_container *leaders, fk_container *properties) {
    auto *board = reinterpret_cast<players *>(leaders);
    auto *map = reinterpret_cast<fk_any_map *>(properties);
    item sword{};
    return players_add(board, 2, 20, {-5, 1, 0.5, 7}) == FK_OK &&
           players_min_score(board).value == players_find(board, 2) &&
           FK_ANY_MAP_GET_STRUCT(map, "sword", item, &sword) == FK_OK && sword.charges == 3;
}
