// What stored/v1/columns.block holds: a column map with holes, ties, and columns of every width.
#ifndef TESTS_COLUMNS_H
#define TESTS_COLUMNS_H

#include <firkin/text.h>

#define FK_NAME wares
#define FK_KEY uint16_t
#define FK_VALUE uint8_t
#define FK_COLUMNS(ORDERED, HASHED)                                                                \
    ORDERED(int8_t, tier) HASHED(uint8_t, shop) ORDERED(int64_t, price) ORDERED(fk_string32, name)
#include <firkin/column_map.h>

enum { WARES = 90 };

static inline wares_columns columns_of_ware(int number) {
    wares_columns columns = {(int8_t)(number % 7 - 3),
                             (uint8_t)(number % 4),
                             (number * 37 % 41 - 20) * (int64_t)300000000,
                             {"ware"}};
    columns.name.c_str[3 + number % 2] = (char)('a' + number * 5 % 26);
    return columns;
}

static inline fk_status fill_wares(wares *map) {
    fk_status status = wares_init(map, fk_heap(), WARES);
    for (int number = 0; number < WARES && status == FK_OK; number++)
        status = wares_add(map, (uint16_t)number, 1, columns_of_ware(number));
    for (uint16_t number = 0; number < WARES && status == FK_OK; number += 9)
        wares_remove(map, number);
    return status;
}

#endif
