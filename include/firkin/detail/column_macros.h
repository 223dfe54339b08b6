// What FK_COLUMNS is expanded with: each macro is given one column's type and name.
#ifndef FK_DETAIL_COLUMN_MACROS_H
#define FK_DETAIL_COLUMN_MACROS_H

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): `type` and `name` are names.

#define FK_COLUMN_NOTHING(type, name)
// Through this typedef, no name of the stamp's or of a column can hide the column's type.
#define FK_COLUMN_TYPE(type, name) typedef type FK_T(type_of_##name);
#define FK_COLUMN_MEMBER(type, name)                                                               \
    FK_ALIGNAS(FK_ELEMENT_ALIGN(FK_T(type_of_##name))) FK_T(type_of_##name) name;
#define FK_COLUMN_LOOKUP(type, name) FK_DECLARE_LOOKUP(type)
#define FK_COLUMN_NUMBER(type, name) FK_T(column_##name),
#define FK_COLUMN_BIT(type, name) | 1U << FK_T(column_##name)
#define FK_COLUMN_RAW_MISFIT(type, name) + !FK_IS_RAW_KIND(FK_KNOWN_KIND_OF(type))

#define FK_COLUMN_CHECK(type, name)                                                                \
    FK_STATIC_ASSERT(FK_KNOWN_KIND_OF(type) < FK_DATA_STRUCT,                                      \
                     "a column must be a number, an enum, a bool, an id or a fixed string");

#define FK_COLUMN_FIELD(type, name)                                                                \
    FK_TYPED_FIELD(#name, FK_KNOWN_KIND_OF(type),                                                  \
                   offsetof(FK_T(row), columns) + offsetof(FK_T(columns), name), sizeof(type),     \
                   FK_FOUND_PARTS(type, FK_T(type_of_##name))),

#define FK_COLUMN_SETTER(type, name)                                                               \
    FK_VERB bool FK_T(set_##name)(FK_NAME *self, FK_K key, FK_T(type_of_##name) value) {           \
        return fk_column_map_set(FK_TYPE, &self->base, &key, FK_T(column_##name), &value);         \
    }

#define FK_ORDERED_COLUMN_VERBS(type, name)                                                        \
    FK_COLUMN_SETTER(type, name)                                                                   \
    FK_VERB FK_T(iter) FK_T(ascending_##name)(const FK_NAME *self) {                               \
        return FK_T(iter_whole)(self, FK_T(column_##name), FK_ROUTE_ASCENDING);                    \
    }                                                                                              \
    FK_VERB FK_T(iter) FK_T(descending_##name)(const FK_NAME *self) {                              \
        return FK_T(iter_whole)(self, FK_T(column_##name), FK_ROUTE_DESCENDING);                   \
    }                                                                                              \
    FK_VERB FK_T(iter) FK_T(range_##name)(                                                         \
        const FK_NAME *self, FK_T(type_of_##name) low, FK_T(type_of_##name) high) {                \
        return FK_T(iter_range)(self, FK_T(column_##name), FK_ROUTE_ASCENDING, &low, &high);       \
    }                                                                                              \
    FK_VERB FK_T(iter) FK_T(reverse_range_##name)(                                                 \
        const FK_NAME *self, FK_T(type_of_##name) low, FK_T(type_of_##name) high) {                \
        return FK_T(iter_range)(self, FK_T(column_##name), FK_ROUTE_DESCENDING, &low, &high);      \
    }                                                                                              \
    FK_VERB FK_T(iter) FK_T(find_##name)(const FK_NAME *self, FK_T(type_of_##name) value) {        \
        return FK_T(iter_range)(self, FK_T(column_##name), FK_ROUTE_ASCENDING, &value, &value);    \
    }                                                                                              \
    FK_VERB FK_T(entry) FK_T(min_##name)(const FK_NAME *self) {                                    \
        return FK_T(entry_at_end)(self, FK_T(column_##name), FK_DOWNWARD);                         \
    }                                                                                              \
    FK_VERB FK_T(entry) FK_T(max_##name)(const FK_NAME *self) {                                    \
        return FK_T(entry_at_end)(self, FK_T(column_##name), FK_UPWARD);                           \
    }

#define FK_HASHED_COLUMN_VERBS(type, name)                                                         \
    FK_COLUMN_SETTER(type, name)                                                                   \
    FK_VERB FK_T(iter) FK_T(find_##name)(const FK_NAME *self, FK_T(type_of_##name) value) {        \
        return FK_T(iter_group)(self, FK_T(column_##name), &value);                                \
    }                                                                                              \
    FK_VERB size_t FK_T(count_##name)(const FK_NAME *self, FK_T(type_of_##name) value) {           \
        return fk_column_count_of(FK_TYPE, fk_readable(&self->base), FK_T(column_##name), &value); \
    }

// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#endif
