// Finds the members that a schema forgot.
#include "schema/field.h"

typedef struct gap_list {
    fk_schema_gap *gaps;
    size_t capacity, count;
} gap_list;

// The bytes of a field, or of a bounded array's count.
typedef struct stretch {
    uint64_t start, end;
    size_t align;
} stretch;

static void keep_earliest(stretch *earliest, stretch other, uint64_t from) {
    if (other.start >= from && other.start < earliest->start) *earliest = other;
}

// A case stands for its whole union, which is as long as its longest, and then padded.
static stretch stretch_of(const fk_field *whole, const fk_field *member) {
    stretch own = {member->offset, fk_member_end(member), fk_field_align(member)};
    if (!member->tag_size) return own;
    size_t size = 0;
    for (const fk_field *m = fk_tag_of(member) + 1; m < fk_members_end(whole) && m->tag_size; m++) {
        if (m->offset != member->offset) continue;
        size = fk_max_size(size, (size_t)(fk_member_end(m) - m->offset));
        own.align = fk_max_size(own.align, fk_field_align(m));
    }
    own.end = own.start + fk_align_up(size, own.align);
    return own;
}

// It leaves `*hint` at the field that is listed next, which in most schemas also lies next.
static stretch first_from(const fk_field *whole, uint64_t from, const fk_field **hint) {
    stretch first = {whole->size, whole->size, fk_field_align(whole)};
    for (const fk_field *m = fk_first_member(whole); m < fk_members_end(whole); m++) {
        if (m->offset >= from && m->offset < first.start) {
            *hint = m + 1;
            first = stretch_of(whole, m);
        }
        stretch count = {m->count_offset, (uint64_t)m->count_offset + m->count_size, m->count_size};
        if (m->count_size) keep_earliest(&first, count, from);
    }
    return first;
}

// If no field's type explains the struct's alignment, any field may have asked for it.
static size_t unexplained_align(const fk_field *whole) {
    fk_schema unaligned = *whole->schema;
    unaligned.align = 0;
    fk_field natural = fk_field_of_schema(&unaligned);
    return fk_field_align(whole) > fk_field_align(&natural) ? fk_field_align(whole) : 1;
}

static bool is_first_of_its_schema(const fk_field *whole, const fk_field *member) {
    const fk_field *first = fk_first_member(whole);
    while (first->kind != FK_DATA_STRUCT || first->schema != member->schema) first++;
    return first == member;
}

static bool has_member_in(const fk_schema *schema, uint64_t start, uint64_t end) {
    const unsigned char *map = schema->member_map_size == schema->size ? schema->member_map : NULL;
    for (uint64_t at = start; map && at < end; at++)
        if (map[at]) return true;
    return false;
}

// Whether the bytes from `end` up to the next field are more than its alignment can have asked for.
static bool is_too_wide(const fk_field *whole, uint64_t end, stretch next) {
    if (fk_align_up(end, next.align) >= next.start) return false;
    const size_t could_ask = (size_t)1 << fk_lowest_bit(next.start | unexplained_align(whole));
    return fk_align_up(end, could_ask) < next.start;
}

static void list_gaps(const fk_field *whole, gap_list *list) {
    const fk_schema *schema = whole->schema;
    const fk_field *hint = fk_first_member(whole);
    for (uint64_t end = 0; end < whole->size && !schema->allows_gaps;) {
        if (hint < fk_members_end(whole) && hint->offset == end && !hint->tag_size) {
            end = fk_member_end(hint++);
            continue;
        }
        const stretch next = first_from(whole, end, &hint);
        if ((has_member_in(schema, end, next.start) || is_too_wide(whole, end, next)) &&
            list->count++ < list->capacity)
            list->gaps[list->count - 1] =
                (fk_schema_gap){schema, (uint32_t)end, (uint32_t)(next.start - end)};
        end = next.end;
    }
    for (const fk_field *m = fk_first_member(whole); m < fk_members_end(whole); m++) {
        if (m->kind == FK_DATA_STRUCT && is_first_of_its_schema(whole, m)) list_gaps(m, list);
        if (m->element && m->element->kind == FK_DATA_STRUCT) list_gaps(m->element, list);
    }
}

size_t fk_schema_gaps(const fk_schema *schema, fk_schema_gap *gaps, size_t capacity) {
    fk_field whole = fk_field_of_schema(schema);
    gap_list list = {gaps, capacity, 0};
    list_gaps(&whole, &list);
    return list.count;
}
