// Stamps the row of a column map or a priority queue, which then stands in for the value in the
// descriptor. Included by stamp_type.h.

#ifdef FK_STAMP_HAS_COLUMNS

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

#define FK_STAMP_ORDERED_COLUMNS (0U FK_COLUMNS(FK_COLUMN_BIT, FK_COLUMN_NOTHING))

#else

typedef FK_PRIORITY FK_T(priority_type);
FK_STATIC_ASSERT(FK_KNOWN_KIND_OF(FK_T(priority_type)) <= FK_DATA_FLOAT,
                 "FK_PRIORITY must be an integer or a float");

/// What the erased interface takes and gives as the value.
typedef struct FK_T(row) {
    FK_ALIGNAS(FK_ELEMENT_ALIGN(FK_V)) FK_V value;
    FK_ALIGNAS(sizeof(FK_T(priority_type))) FK_T(priority_type) priority;
    FK_ALIGNAS(sizeof(uint64_t)) uint64_t arrival;
} FK_T(row);

static const fk_field FK_T(row_fields)[] = {
    FK_TYPED_FIELD(FK_ROW_VALUE_NAME, FK_STAMP_VALUE_KIND, 0, sizeof(FK_V), FK_STAMP_VALUE_PARTS),
    FK_PLAIN_FIELD("priority", FK_KNOWN_KIND_OF(FK_T(priority_type)), offsetof(FK_T(row), priority),
                   sizeof(FK_T(priority_type)), NULL),
    FK_PLAIN_FIELD("arrival", FK_DATA_UNSIGNED, offsetof(FK_T(row), arrival), sizeof(uint64_t),
                   NULL)};

#endif

static const fk_schema FK_T(row_schema) = {"row",
                                           sizeof(FK_T(row)),
                                           FK_ALIGNOF(FK_T(row)),
                                           FK_T(row_fields),
                                           sizeof FK_T(row_fields) / sizeof(fk_field),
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
