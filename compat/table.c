#include "table.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { DELETED = -1 };

// In size_t, since the product need not fit an int.
static size_t bytes_of(const Vector *vector, int count) {
    return (size_t)count * (size_t)vector->stride;
}

static void *element(const Vector *vector, int index) {
    return (char *)vector->data + bytes_of(vector, index);
}

static int *ints(const Vector *vector) {
    return (int *)vector->data;
}

// The count must fit an int, and the bytes a ptrdiff_t.
static int max_capacity(int stride) {
    ptrdiff_t most = PTRDIFF_MAX / stride;
    return most < INT_MAX ? (int)most : INT_MAX;
}

static bool resize(Vector *vector, int capacity) {
    void *data = realloc(vector->data, bytes_of(vector, capacity));
    if (!data) return false;
    vector->data = data;
    vector->capacity = capacity;
    return true;
}

// Even after a failure, `data` is safe to free.
static bool set_up(Vector *vector, int capacity, int stride) {
    *vector = (Vector){.stride = stride};
    if (capacity < 0 || stride <= 0 || capacity > max_capacity(stride)) return false;
    return capacity == 0 || resize(vector, capacity);
}

// Doubles the capacity. If `*obj` points into the vector, it follows the move.
static bool grow(Vector *vector, void **obj) {
    int capacity = vector->capacity, most = max_capacity(vector->stride);
    if (capacity == most) return false;
    // As integers, since C does not order pointers into different objects.
    uintptr_t offset = (uintptr_t)*obj - (uintptr_t)vector->data;
    bool inside = offset < bytes_of(vector, capacity);
    int doubled = capacity > most / 2 ? most : capacity * 2;
    if (!resize(vector, doubled > 0 ? doubled : 1)) return false;
    if (inside) *obj = (char *)vector->data + offset;
    return true;
}

// `index` is at most the capacity, so one doubling is enough.
static bool make_room_at(Vector *vector, int index, void **obj) {
    return index < vector->capacity || grow(vector, obj);
}

Vector *vector_new(int capacity, int stride) {
    Vector *vector = malloc(sizeof *vector);
    if (vector && set_up(vector, capacity, stride)) return vector;
    vector_free(vector);
    return NULL;
}

void vector_free(Vector *vector) {
    if (!vector) return;
    free(vector->data);
    free(vector);
}

int vector_push(Vector *vector, void *obj) {
    if (!obj || !make_room_at(vector, vector->n, &obj)) return -1;
    memmove(element(vector, vector->n), obj, bytes_of(vector, 1));
    return vector->n++;
}

void vector_pop(Vector *vector, void *obj) {
    if (vector->n == 0) return;
    vector->n--;
    if (obj) memmove(obj, element(vector, vector->n), bytes_of(vector, 1));
}

void *vector_get(Vector *vector, int index) {
    return index >= 0 && index < vector->n ? element(vector, index) : NULL;
}

void vector_insert(Vector *vector, void *obj, int index) {
    if (!obj || index < 0 || index > vector->n) return;
    if (index == vector->n)
        vector_push(vector, obj);
    else
        memmove(element(vector, index), obj, bytes_of(vector, 1));
}

int vector_is_empty(Vector *vector) {
    return vector->n == 0;
}

Table *table_new(int stride, int capacity) {
    Table *table = malloc(sizeof *table);
    if (!table) return NULL;
    *table = (Table){.buffer.data = NULL};
    if (set_up(&table->buffer, capacity, stride) && set_up(&table->ids, capacity, sizeof(int)) &&
        set_up(&table->index, capacity, sizeof(int)) &&
        set_up(&table->free_list, capacity, sizeof(int)))
        return table;
    table_free(table);
    return NULL;
}

void table_free(Table *table) {
    if (!table) return;
    free(table->buffer.data);
    free(table->ids.data);
    free(table->index.data);
    free(table->free_list.data);
    free(table);
}

int table_insert(Table *table, void *obj) {
    int place = table->buffer.n;
    // The free list gets room for every id now, so that deleting never allocates.
    // The buffer comes last, so that a failure moves no element.
    if (!obj || !make_room_at(&table->ids, place, &obj) ||
        !make_room_at(&table->index, place, &obj) ||
        !make_room_at(&table->free_list, place, &obj) || vector_push(&table->buffer, obj) < 0)
        return -1;
    int id =
        table->free_list.n > 0 ? ints(&table->free_list)[--table->free_list.n] : table->index.n++;
    ints(&table->ids)[table->ids.n++] = id;
    ints(&table->index)[id] = place;
    return id;
}

static int place_of(const Table *table, int id) {
    return id >= 0 && id < table->index.n ? ints(&table->index)[id] : DELETED;
}

void table_delete(Table *table, int id) {
    int place = place_of(table, id);
    if (place == DELETED) return;
    vector_pop(&table->buffer, element(&table->buffer, place));
    int moved = ints(&table->ids)[--table->ids.n];
    ints(&table->ids)[place] = moved;
    // In this order, since `moved` is `id` when the last element goes.
    ints(&table->index)[moved] = place;
    ints(&table->index)[id] = DELETED;
    ints(&table->free_list)[table->free_list.n++] = id;
}

void *table_get(Table *table, int id) {
    int place = place_of(table, id);
    return place == DELETED ? NULL : element(&table->buffer, place);
}

int table_size(Table *table) {
    return table->buffer.n;
}
