/// @file
/// The kinds of data that a field, a key or a value can be.
#ifndef FK_DATA_KIND_H
#define FK_DATA_KIND_H

/// What a field holds. Numbers go by size and signedness, so `long` and `long long` can be alike.
typedef enum fk_data_kind {
    FK_DATA_NONE = 0, ///< Nothing: the values of a set.
    FK_DATA_UNSIGNED,
    FK_DATA_SIGNED,
    FK_DATA_FLOAT,
    FK_DATA_BOOL,
    FK_DATA_CHAR, ///< Unsigned on every platform.
    FK_DATA_TEXT, ///< A fixed string.
    FK_DATA_HANDLE,
    FK_DATA_ENTITY,
    FK_DATA_STRUCT,   ///< A struct with a schema.
    FK_DATA_OPAQUE,   ///< Anything without a schema: it can be copied and opened, but not encoded.
    FK_DATA_C_STRING, ///< A borrowed `const char *`.
    FK_DATA_POINTER,
    // A block stores these two in a form of its own. The erased interface takes and gives views.
    FK_DATA_TEXT_VIEW, ///< An `fk_text`.
    FK_DATA_ANY        ///< An `fk_any`.
} fk_data_kind;

#endif
