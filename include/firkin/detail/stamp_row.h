// Stamps a column map's row, which then stands in for the value in the descriptor.
// Included by stamp_type.h.

FK_COLUMNS(FK_COLUMN_TYPE, FK_COLUMN_TYPE)

typedef struct FK_T(columns) {
    FK_COLUMNS(FK_COLUMN_MEMBER, FK_COLUMN_MEMBER)
} FK_T(columns);

/// What the erased interface takes and gives as the value.
typedef struct FK_T(row) {
    FK_ALIGNAS(FK_ELEMENT_ALIGN(FK_V)) FK_V value;
    FK_T(columns) columns;
} FK_T(row);

enum { FK_COLUMNS(FK_COLUMN_NUMBER, FK_COLUMN_NUMBER) FK_T(total_columns) };
FK_STATIC_ASSERT(FK_T(total_columns) >= 1 && FK_T(total_columns) <= FK_MAX_COLUMNS,
                 "FK_COLUMNS must list from 1 to FK_MAX_COLUMNS columns");
FK_COLUMNS(FK_COLUMN_CHECK, FK_COLUMN_CHECK)

static const fk_field FK_T(row_fields)[] = {
    FK_TYPED_FIELD(FK_ROW_VALUE_NAME, FK_STAMP_VALUE_KIND, 0, sizeof(FK_V), FK_STAMP_VALUE_PARTS),
    FK_COLUMNS(FK_COLUMN_FIELD, FK_COLUMN_FIELD)};

static const fk_schema FK_T(row_schema) = {"row",
                                           sizeof(FK_T(row)),
                                           FK_ALIGNOF(FK_T(row)),
                                           FK_T(row_fields),
                                           1 + FK_T(total_columns),
                                           NULL,
                                           NULL,
                                           0,
                                           true};

#undef FK_STAMP_VALUE_KIND
#undef FK_STAMP_VALUE_SIZE
#undef FK_STAMP_VALUE_ALIGN
#undef FK_STAMP_VALUE_PARTS
#define FK_STAMP_VALUE_KIND FK_DATA_STRUCT
#define FK_STAMP_VALUE_SIZE sizeof(FK_T(row))
#define FK_STAMP_VALUE_ALIGN FK_ALIGNOF(FK_T(row))
#define FK_STAMP_VALUE_PARTS &FK_T(row_schema), NULL, NULL
#define FK_STAMP_ORDERED_COLUMNS (0U FK_COLUMNS(FK_COLUMN_BIT, FK_COLUMN_NOTHING))
