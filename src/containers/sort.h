#ifndef FK_CONTAINERS_SORT_H
#define FK_CONTAINERS_SORT_H

#include <firkin/detail/array_core.h>

/// Stable and in place: O(n log n) comparisons and O(n log^2 n) moves, O(n) if already sorted.
void fk_sort(void *items, size_t count, size_t size, fk_comparison compare, const void *context);

/// An fk_comparison whose context is an fk_field.
int fk_compare_as_field(const void *field, const void *a, const void *b);

#endif
