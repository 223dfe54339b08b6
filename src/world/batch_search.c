// Finds batches. The entities of a run (runs.h) are alike, so only its first is looked up. A row
// that is in no run counts as a run of one.
//
// Up to 64 candidates are looked up in one storage after another, so that their cache misses
// overlap. What an entity has may be random, so no branch depends on it.
#include "world/batch_search.h"

#include "world/runs.h"

#include <firkin/detail/window.h>

#define STEP 16

#if defined(__GNUC__) && (defined(__clang__) || __GNUC__ >= 8)
#define FK_UNROLL_STEP _Pragma("GCC unroll 16")
#else
#define FK_UNROLL_STEP
#endif

// An array of structs with more bytes than this is taken to be out of the cache.
#define MOST_CACHED_SIZE ((size_t)1 << 18)

// The first entities of what may be batches.
typedef struct candidates {
    const uint32_t *slots;
    size_t count;
    uint64_t wanted;   // A bit for each, but for singles that have had their turn.
    bool are_singles;  // They are FK_MOST_FOUND shared rows on end.
    uint32_t page_end; // Is past the numbers of all their pages.
} candidates;

// A save's world has no preamble, and if it is of version 1, local rows between the shared ones.
static bool are_shared(const fk_world *world, const uint32_t *slots) {
    uint32_t any = slots[FK_MOST_FOUND - 1];
    for (size_t i = 0; !world->preamble && i < FK_MOST_FOUND; i++) any |= slots[i];
    return !(any & FK_ENTITY_LOCAL);
}

// Gives them their lengths, and their rows in the leading term. `slots` has room for theirs.
static candidates list_candidates(const fk_world *world, fk_batch_search *search, uint32_t *slots) {
    const uint32_t leader = fk_nth_component(search, 0), end = search->end_row;
    const uint32_t *all = fk_storage_slots(world, leader);
    const fk_run_bitmap joins = search->ignores_runs ? (fk_run_bitmap){NULL, 0}
                                                     : fk_run_bits(world, fk_joins_place(leader));
    uint32_t *rows = search->rows[search->order[0]], row = search->next_row;
    const uint32_t stop = (uint32_t)fk_min_size((size_t)row + FK_MOST_FOUND, end);
    if (stop >= FK_MOST_FOUND && fk_find_bit(joins, true, row + 1, stop + 1) > stop &&
        are_shared(world, all + stop - FK_MOST_FOUND)) {
        const uint32_t first = stop - FK_MOST_FOUND;
        for (uint32_t i = 0; i < FK_MOST_FOUND; i++) rows[i] = first + i;
        for (size_t i = 0; i < FK_MOST_FOUND; i++) search->lengths[i] = 1;
        search->next_row = stop;
        return (candidates){all + first, FK_MOST_FOUND, UINT64_MAX << (row - first), true,
                            fk_storage_pages(world, leader).count};
    }
    size_t count = 0;
    for (; count < FK_MOST_FOUND && row < end; count++) {
        const uint32_t next = fk_find_bit(joins, false, row + 1, end);
        slots[count] = all[row];
        rows[count] = row;
        search->lengths[count] = next - row;
        row = next;
    }
    search->next_row = row;
    return (candidates){slots, count, .wanted = fk_low_bits(UINT64_MAX, (unsigned)count)};
}

// A bit for each of STEP words that has that value.
FK_INLINE uint64_t find_equal(const uint32_t *words, uint32_t value) {
#ifdef FK_WINDOW_IS_SSE2
    const __m128i *four = (const void *)words, wanted = _mm_set1_epi32((int)value);
    return (uint32_t)_mm_movemask_epi8(
        _mm_packs_epi16(_mm_packs_epi32(_mm_cmpeq_epi32(_mm_loadu_si128(four), wanted),
                                        _mm_cmpeq_epi32(_mm_loadu_si128(four + 1), wanted)),
                        _mm_packs_epi32(_mm_cmpeq_epi32(_mm_loadu_si128(four + 2), wanted),
                                        _mm_cmpeq_epi32(_mm_loadu_si128(four + 3), wanted))));
#else
    const uint64_t gather = 0x0102040810204080U; // Takes a bit from each byte to the last.
    uint8_t same[STEP];
    for (size_t i = 0; i < STEP; i++) same[i] = words[i] == value;
    return fk_load(same, 8) * gather >> 56 | fk_load(same + 8, 8) * gather >> 56 << 8;
#endif
}

FK_INLINE void gather_rows(const uint32_t *slots, const unsigned char *base, fk_pages pages,
                           bool has_all_numbers, uint32_t *rows) {
    for (size_t first = 0; first < FK_MOST_FOUND; first += STEP, slots += STEP, rows += STEP) {
        FK_UNROLL_STEP
        for (size_t i = 0; i < STEP; i++) {
            const size_t slot = slots[i], number = slot / FK_PAGE_SLOTS * 2;
            const uint32_t offset =
                has_all_numbers || FK_LIKELY(number < pages.count) ? pages.offsets[number] : 0;
            const fk_page *page = (const void *)(base + offset);
            rows[i] = FK_LIKELY(offset) ? page->rows[slot % FK_PAGE_SLOTS] : 0;
        }
    }
}

// Gives the candidates' rows, and a bit for each that has one. A page has 0 for an absent slot, so
// its bits need not be read.
FK_INLINE uint64_t look_up(candidates c, const fk_world *world, uint32_t index, uint32_t *rows) {
    if (fk_storage_count(world, index) == 0) return 0;
    const fk_pages pages = fk_storage_pages(world, index);
    const uint32_t in_row_0 = *fk_storage_slots(world, index);
    uint64_t present = 0;
    if (!c.are_singles) {
        for (size_t i = c.count; i-- > 0;) {
            const uint32_t slot = c.slots[i];
            const uint32_t row = rows[i] =
                fk_page_or_empty(world, pages, fk_page_number(slot))->rows[slot % FK_PAGE_SLOTS];
            present = 2 * present + ((row != 0) | (slot == in_row_0));
        }
        return present;
    }
    if (pages.count >= c.page_end)
        gather_rows(c.slots, world->front.host.base, pages, true, rows);
    else
        gather_rows(c.slots, world->front.host.base, pages, false, rows);
    FK_UNROLL_STEP
    for (size_t first = 0; first < FK_MOST_FOUND; first += STEP)
        present |= ((find_equal(rows + first, 0) ^ 0xFFFF) | find_equal(c.slots + first, in_row_0))
                   << first;
    return present;
}

static void prefetch_cells(const fk_world *world, const fk_batch_search *search, size_t place,
                           size_t count) {
    const uint32_t index = search->components[place];
    const size_t size = world->registry->entries[index].cell_size;
    if (fk_storage_count(world, index) * size <= MOST_CACHED_SIZE) return;
    for (size_t i = 0; i < count; i++)
        fk_prefetch(search->cells[place] + search->rows[place][i] * size);
}

// Whether the rows of batch `b` start where those of `a` end.
static bool follows(const fk_batch_search *search, size_t a, size_t b) {
    for (size_t n = 0; n < search->term_count; n++) {
        const uint32_t *rows = search->rows[search->order[n]];
        const uint64_t present = search->present[search->order[n]];
        if ((present >> a ^ present >> b) & 1 ||
            (present >> a & 1 && rows[a] + search->lengths[a] != rows[b]))
            return false;
    }
    return true;
}

static void join_neighbours(fk_batch_search *search) {
    size_t last = fk_lowest_bit(search->pending);
    for (uint64_t rest = search->pending; (rest &= rest - 1) != 0;) {
        const size_t batch = fk_lowest_bit(rest);
        if (follows(search, last, batch)) {
            search->lengths[last] += search->lengths[batch];
            search->pending ^= (uint64_t)1 << batch;
        } else {
            last = batch;
        }
    }
}

// Singles are joined only if all can be, since a loop of one is faster than one of random length.
static void join_singles(fk_batch_search *search) {
    for (size_t n = 1; n < search->term_count; n++) {
        const uint32_t *rows = search->rows[search->order[n]];
        const uint64_t present = search->present[search->order[n]];
        if (!present) continue;
        if (present != UINT64_MAX || rows[FK_MOST_FOUND - 1] - rows[0] != FK_MOST_FOUND - 1) return;
        uint32_t differs = 0;
        for (uint32_t i = 0; i < FK_MOST_FOUND; i++) differs |= rows[i] ^ (rows[0] + i);
        if (differs) return;
    }
    const unsigned first = fk_lowest_bit(search->pending);
    search->lengths[first] = FK_MOST_FOUND - first;
    search->pending = (uint64_t)1 << first;
}

void fk_find_batches(const fk_world *world, fk_batch_search *search) {
    search->present[search->order[0]] = UINT64_MAX;
    if (search->term_count + search->excluded_count == 1) {
        search->rows[search->order[0]][0] = search->next_row;
        search->lengths[0] = search->end_row - search->next_row;
        search->next_row = search->end_row;
        search->pending = 1;
        return;
    }
    uint32_t slots[FK_MOST_FOUND], unused[FK_MOST_FOUND];
    const candidates c = list_candidates(world, search, slots);
    uint64_t matches = c.wanted;
    for (size_t n = 0; n < search->excluded_count && matches; n++)
        matches &= ~look_up(c, world, search->excluded[n], unused);
    for (size_t n = 1; n < search->term_count && matches; n++) {
        const size_t place = search->order[n];
        search->present[place] = look_up(c, world, search->components[place], search->rows[place]);
        if (n < search->required_count) matches &= search->present[place];
        if (search->present[place]) prefetch_cells(world, search, place, c.count);
    }
    search->pending = matches;
    if (matches && !c.are_singles) join_neighbours(search);
    if (matches == c.wanted && c.are_singles) join_singles(search);
}
