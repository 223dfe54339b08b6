#include "world/marks.h"

#define HEAD_SIZE 128
#define GROUP 16 // Marks that are tested at once.

FK_STATIC_ASSERT(sizeof(fk_mark_table) <= HEAD_SIZE,
                 "a world of one size holds as much everywhere");

static size_t page_count(size_t block_size) {
    return block_size / FK_MARKED_PAGE + 1;
}

size_t fk_marks_size(size_t block_size, uint32_t storage_count) {
    const size_t for_a_page = FK_MARKED_PAGE / FK_BYTES_PER_SUM * sizeof(uint64_t) +
                              (FK_MARKED_PAGE / FK_LINE + 1) * sizeof(uint32_t);
    return HEAD_SIZE + storage_count * sizeof(uint64_t) + page_count(block_size) * for_a_page;
}

fk_mark_table *fk_marks_init(void *memory, size_t block_size, uint32_t storage_count) {
    const size_t pages = page_count(block_size);
    fk_mark_table *marks = memory;
    marks->epoch = 1;
    marks->lines = (void *)((char *)memory + HEAD_SIZE);
    marks->sums = (void *)(marks->lines + pages * (FK_MARKED_PAGE / FK_LINE));
    marks->storage_sums = marks->sums + pages * (FK_MARKED_PAGE / FK_BYTES_PER_SUM);
    marks->pages = (void *)(marks->storage_sums + storage_count);
    return marks;
}

uint64_t fk_end_epoch(fk_mark_table *marks) {
    if (!marks) return 0;
    fk_lock(&marks->epoch_lock);
    const uint64_t next = ++marks->epoch;
    fk_unlock(&marks->epoch_lock);
    return next;
}

fk_epochs fk_epochs_between(const fk_mark_table *marks, uint64_t first, uint64_t end) {
    if (first == 0 || end - first > UINT32_MAX) return FK_ALL_EPOCHS;
    return (fk_epochs){marks, (uint32_t)first, (uint32_t)(end - first)};
}

FK_INLINE bool is_among(fk_epochs epochs, uint32_t mark) {
    return mark - epochs.first < epochs.span;
}

// A bit for each of GROUP marks that is among the epochs.
FK_INLINE uint32_t test_group(fk_epochs epochs, const uint32_t *marks) {
    // A table, since SSE2 has no shift by a count for each lane.
    static const uint32_t bits[GROUP] = {1,   2,   4,    8,    16,   32,   64,    128,
                                         256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    uint32_t hits = 0;
    for (size_t i = 0; i < GROUP; i++) hits |= (0U - is_among(epochs, marks[i])) & bits[i];
    return hits;
}

// The first of those marks that is among the epochs, or `end`.
FK_INLINE size_t find_mark(fk_epochs epochs, const uint32_t *marks, size_t at, size_t end) {
    for (; at + GROUP <= end; at += GROUP) {
        const uint32_t hits = test_group(epochs, marks + at);
        if (hits) return at + fk_lowest_bit(hits);
    }
    while (at < end && !is_among(epochs, marks[at])) at++;
    return at;
}

// A bit for each line of the page.
FK_INLINE uint64_t test_page(fk_epochs epochs, size_t page) {
    if (!epochs.marks) return UINT64_MAX;
    uint64_t hits = 0;
    for (size_t line = 0; line < 64; line += GROUP)
        hits |= (uint64_t)test_group(epochs, epochs.marks->lines + 64 * page + line) << line;
    return hits;
}

size_t fk_list_marked(fk_epochs epochs, size_t *start, size_t end,
                      uint32_t lines[FK_MOST_LISTED_LINES]) {
    const size_t page_end = (end + FK_MARKED_PAGE - 1) / FK_MARKED_PAGE;
    size_t count = 0, at = *start;
    while (at < end && count + 64 <= FK_MOST_LISTED_LINES) {
        size_t page = at / FK_MARKED_PAGE;
        if (epochs.marks && !is_among(epochs, epochs.marks->pages[page]))
            page = find_mark(epochs, epochs.marks->pages, page, page_end);
        const size_t first = page * FK_MARKED_PAGE;
        uint64_t hits = page < page_end ? test_page(epochs, page) : 0;
        if (first < at) hits &= UINT64_MAX << (at - first) / FK_LINE;
        at = fk_min_size(first + FK_MARKED_PAGE, end);
        if (at > first) hits &= UINT64_MAX >> (64 - (at - first) / FK_LINE);
        for (; hits; hits &= hits - 1)
            lines[count++] = (uint32_t)(first + (size_t)FK_LINE * fk_lowest_bit(hits));
    }
    *start = at;
    return count;
}

fk_range fk_next_marked(fk_epochs epochs, size_t start, size_t end) {
    if (start >= end) return (fk_range){end, end};
    if (!epochs.marks) return (fk_range){start, end};
    const size_t in_a_page = FK_MARKED_PAGE / FK_LINE;
    const size_t line_end = (end - 1) / FK_LINE + 1, page_end = (end - 1) / FK_MARKED_PAGE + 1;
    const uint32_t *lines = epochs.marks->lines;
    size_t line = start / FK_LINE;
    for (size_t stop = line; line == stop;) {
        if (line == line_end) return (fk_range){end, end};
        const size_t page = find_mark(epochs, epochs.marks->pages, line / in_a_page, page_end);
        if (page == page_end) return (fk_range){end, end};
        stop = fk_min_size((page + 1) * in_a_page, line_end);
        line = find_mark(epochs, lines, fk_max_size(line, page * in_a_page), stop);
    }
    size_t after = line + 1;
    while (after < line_end && is_among(epochs, lines[after])) after++;
    return (fk_range){fk_max_size(line * FK_LINE, start), fk_min_size(after * FK_LINE, end)};
}

fk_range fk_next_marked_rows(fk_epochs epochs, size_t array, size_t size, size_t start,
                             size_t end) {
    const fk_range run = fk_next_marked(epochs, array + start * size, array + end * size);
    return (fk_range){(run.start - array) / size, (run.end - array + size - 1) / size};
}
