// A leaderboard: players by id, in order of score, and by team.
#include <firkin/text.h>

#include <stdio.h>

#define FK_NAME board
#define FK_KEY uint32_t
#define FK_VALUE fk_string32
#define FK_COLUMNS(ORDERED, HASHED) ORDERED(int32_t, score) HASHED(uint8_t, team)
#include <firkin/column_map.h>

int main(void) {
    board players;
    if (board_init(&players, fk_heap(), 3) != FK_OK) return 1;
    // There is room for these three, so none can fail.
    board_put(&players, 7, (fk_string32){"knight"}, (board_columns){.score = 120, .team = 1});
    board_put(&players, 8, (fk_string32){"archer"}, (board_columns){.score = 300, .team = 2});
    board_put(&players, 9, (fk_string32){"wizard"}, (board_columns){.score = 200, .team = 1});
    board_set_score(&players, 7, 350);

    for (board_iter it = board_descending_score(&players); board_next(&it);)
        printf("%s %d, ", it.value->c_str, (int)it.columns->score);
    printf("%zu in team 1\n", board_count_team(&players, 1));
    board_free(&players);
    return 0;
}
