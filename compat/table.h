// A growable array and a slot map with plain int ids. Needs only table.c and the C library.
#ifndef FIRKIN_COMPAT_TABLE_H
#define FIRKIN_COMPAT_TABLE_H

#ifdef __cplusplus
extern "C" {
#endif

/// `n` elements of `stride` bytes each, aligned as malloc aligns.
typedef struct Vector {
    void *data;
    int n;
    int capacity;
    int stride;
} Vector;

/// Read the members and change elements in place, but add and remove only with the table's verbs.
typedef struct Table {
    Vector buffer;    ///< The elements, without gaps.
    Vector ids;       ///< int: the id of each element of `buffer`.
    Vector index;     ///< int: each id's place in `buffer`, or -1 while it is deleted.
    Vector free_list; ///< int: the deleted ids, the latest last.
} Table;

/// NULL if `capacity` is negative, `stride` is not positive, or there is no memory.
/// The vector lasts until vector_free.
Vector *vector_new(int capacity, int stride);

/// Takes what vector_new returned, or NULL; never a member of a table.
void vector_free(Vector *vector);

/// Appends a copy of `obj`, which may point into the vector, and returns its index.
/// -1 if `obj` is NULL, or the vector had to grow and could not; it is then unchanged.
int vector_push(Vector *vector, void *obj);

/// Removes the last element, copying it to `obj` unless that is NULL. Does nothing when empty.
/// `obj` may point into the vector.
void vector_pop(Vector *vector, void *obj);

/// NULL if `index` is out of range.
/// The pointer lasts until the vector next grows, or the element is popped.
void *vector_get(Vector *vector, int index);

/// Overwrites the element at `index`, or appends if `index` is `n`; it never shifts elements.
/// Does nothing for any other index or a NULL `obj`. `obj` may point into the vector.
/// An append that finds no memory shows only in `n` staying the same.
void vector_insert(Vector *vector, void *obj, int index);

int vector_is_empty(Vector *vector);

/// Takes its arguments in the opposite order to vector_new, and gives NULL for the same reasons.
/// The table lasts until table_free.
Table *table_new(int stride, int capacity);

/// Accepts NULL.
void table_free(Table *table);

/// Adds a copy of `obj`, which may point into the table, and returns its id: the most recently
/// deleted one that is free, or else the next new one, counting from 0.
/// -1 if `obj` is NULL, or the table had to grow and could not. Every element then keeps its id
/// and its address, though the three vectors of int may have moved.
int table_insert(Table *table, void *obj);

/// Moves the last element into the gap. Never allocates. Does nothing if `id` has no element.
void table_delete(Table *table, int id);

/// NULL if `id` has no element. The pointer lasts until the table next adds or deletes one.
void *table_get(Table *table, int id);

/// Counts elements, so it is no upper bound on ids.
int table_size(Table *table);

#ifdef __cplusplus
}
#endif

#endif
