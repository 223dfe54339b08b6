#include "world/undo_log.h"

#include "world/storage.h"

// A log may have room for this many lines however few it has.
#define KEPT_LINES 1024

static bool resize(fk_undo_log *log, fk_allocator allocator, size_t capacity) {
    fk_logged_line *lines =
        allocator.resize(allocator.context, log->lines, log->capacity * sizeof *lines,
                         capacity * sizeof *lines, FK_ALIGNOF(fk_logged_line));
    if (!lines) return false;
    log->lines = lines;
    log->capacity = capacity;
    return true;
}

void fk_undo_log_free(fk_undo_log *log, fk_allocator allocator) {
    fk_deallocate(allocator, log->lines, log->capacity * sizeof *log->lines,
                  FK_ALIGNOF(fk_logged_line));
    *log = (fk_undo_log){0};
}

FK_INLINE bool lines_differ(const unsigned char *a, const unsigned char *b) {
    uint64_t difference = 0;
    for (size_t at = 0; at < FK_LINE; at += 8)
        difference |= fk_load(a + at, 8) ^ fk_load(b + at, 8);
    return difference != 0;
}

void fk_swap_lines(const fk_undo_log *log, unsigned char *mirror, bool goes_back) {
    for (size_t i = 0; i < log->count; i++) {
        fk_logged_line *line = &log->lines[goes_back ? log->count - 1 - i : i];
        unsigned char other[FK_LINE];
        memcpy(other, mirror + line->offset, FK_LINE);
        memcpy(mirror + line->offset, line->bytes, FK_LINE);
        memcpy(line->bytes, other, FK_LINE);
    }
}

void fk_copy_lines(const fk_undo_log *log, unsigned char *copy, size_t size, bool goes_back) {
    for (size_t i = 0; i < log->count; i++) {
        const fk_logged_line *line = &log->lines[goes_back ? log->count - 1 - i : i];
        if (line->offset < size) memcpy(copy + line->offset, line->bytes, FK_LINE);
    }
}

void fk_copy_marked(unsigned char *to, const unsigned char *from, size_t size, fk_epochs epochs,
                    const fk_mark_table *marks) {
    uint32_t lines[FK_MOST_LISTED_LINES];
    for (size_t at = 0, count; (count = fk_list_marked(epochs, &at, size, lines)) != 0;)
        for (size_t i = 0; i < count; i++) {
            memcpy(to + lines[i], from + lines[i], FK_LINE);
            if (marks) fk_mark_bytes(marks, lines[i], 1);
        }
}

bool fk_update_mirror(unsigned char *mirror, const fk_world *world, fk_epochs epochs,
                      fk_undo_log *log, fk_allocator allocator) {
    const unsigned char *base = world->front.host.base;
    const size_t end = fk_world_extent(world), had = log->count;
    uint32_t lines[FK_MOST_LISTED_LINES];
    for (size_t at = 0, count; (count = fk_list_marked(epochs, &at, end, lines)) != 0;) {
        if (log->count + count > log->capacity &&
            !resize(log, allocator, log->count / 2 * 3 + count + 1)) {
            if (log->count > had)
                fk_swap_lines(&(fk_undo_log){log->lines + had, .count = log->count - had}, mirror,
                              true);
            log->count = had;
            return false;
        }
        fk_logged_line *next = log->lines + log->count;
        for (size_t i = 0; i < count; i++) FK_PREFETCH(mirror + lines[i]);
        for (size_t i = 0; i < count; i++) {
            next->offset = lines[i];
            memcpy(next->bytes, mirror + lines[i], FK_LINE);
            next += lines_differ(mirror + lines[i], base + lines[i]);
            memcpy(mirror + lines[i], base + lines[i], FK_LINE);
        }
        log->count = (size_t)(next - log->lines);
    }
    if (log->capacity > 4 * log->count + KEPT_LINES)
        (void)resize(log, allocator, log->count + KEPT_LINES / 2);
    return true;
}

typedef struct comparison {
    const fk_world *world;
    const unsigned char *mirror;
    size_t size;
} comparison;

// Whatever lies past the mirror is new, and so has its mark.
static void mark_differences(const comparison *c, size_t start, size_t size) {
    const unsigned char *base = c->world->front.host.base;
    const size_t end = fk_min_size(start + size, c->size);
    for (size_t at = start / FK_LINE * FK_LINE; at < end; at += FK_LINE)
        if (lines_differ(c->mirror + at, base + at)) fk_mark_bytes(c->world->tlsf.marks, at, 1);
}

static void mark_differences_of_chunk(const comparison *c, uint32_t offset) {
    mark_differences(c, offset, fk_tlsf_room(&c->world->tlsf, offset));
}

void fk_mark_untracked_changes(const fk_world *world, const unsigned char *mirror, size_t size) {
    const comparison c = {world, mirror, size};
    mark_differences(&c, 0, fk_tlsf_state_of(&world->tlsf)->first);
    for (uint32_t index = 1; index < world->registry->count; index++) {
        const uint32_t cells = fk_storage_of(world, index)->cells;
        if (!cells || !fk_is_untracked(world, index)) continue;
        mark_differences_of_chunk(&c, cells);
        for (uint32_t row = 0;
             fk_options_of(world, index)->type && row < fk_storage_count(world, index); row++)
            mark_differences_of_chunk(&c, *(const uint32_t *)fk_storage_cell(world, index, row));
    }
}

size_t fk_find_unmarked_write(const fk_world *world, const unsigned char *mirror,
                              fk_epochs epochs) {
    const unsigned char *base = world->front.host.base;
    const size_t end = fk_world_used(world);
    for (size_t at = 0; at < end;) {
        const fk_range marked = fk_next_marked(epochs, at, end);
        if (marked.start > at && memcmp(mirror + at, base + at, marked.start - at) != 0) {
            while (mirror[at] == base[at]) at++;
            return at;
        }
        at = marked.end;
    }
    return 0;
}
