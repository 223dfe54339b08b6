#include "net/recycler.h"

#include "base/poison.h"
#include "base/prefetch.h"

#include <firkin/detail/block.h>

#define LEAST_SIZE 32
#define MOST_SIZE ((uint64_t)1 << 40)
#define LARGE_SIZE 4096
#define IDLE_TICKS 64
#define HEADROOM_TICKS 12
#define MOST_FETCHED 192
#define DRIFT_SHARE 16
#define MOST_HEADROOM_SIZE 32768
#define KEPT_ENTRIES 512
#define KEPT_IN_A_BIN 4096
#define IDLE_BYTES_ALLOWED ((size_t)1 << 18)

// What lies just before a block.
typedef struct fk_spare_block {
    FK_ALIGNAS(8) union {
        uint32_t bin;
        struct fk_spare_block *next;
    };
} tag;

// There are four sizes to an octave.
static uint32_t bin_of(uint64_t size, size_t align) {
    const uint64_t last = (size < LEAST_SIZE ? LEAST_SIZE : size) - 1;
    const unsigned octave = fk_highest_bit(last);
    return 2 * (4 * (octave - 4) + (uint32_t)(last >> (octave - 2) & 3)) + (align > sizeof(tag));
}

static size_t room_in(uint32_t bin) {
    return (size_t)(5 + bin / 2 % 4) << (bin / 8 + 2);
}

// Also the distance from what the source gave to the block.
static size_t align_in(uint32_t bin) {
    return bin % 2 ? FK_MAX_ALIGN : sizeof(tag);
}

// A spare block also names the next but one, so that a long list is fetched far enough ahead.
static void push_spare(fk_recycler *memory, uint32_t bin, tag *spare) {
    spare->next = memory->bins[bin].spares;
    const tag after = {.next = spare->next ? spare->next->next : NULL};
    memcpy(spare + 1, &after, sizeof after);
    memory->bins[bin].spares = spare;
    fk_poison(spare + 1, room_in(bin));
}

FK_INLINE tag *pop_spare(fk_recycler *memory, uint32_t bin) {
    tag *spare = memory->bins[bin].spares;
    memory->bins[bin].spares = spare->next;
    fk_unpoison(spare + 1, room_in(bin));
    tag after;
    memcpy(&after, spare + 1, sizeof after);
    if (after.next) fk_prefetch_bytes(after.next, fk_min_size(room_in(bin), MOST_FETCHED));
    return spare;
}

static void shrink_bin(fk_recycler *memory, uint32_t bin, size_t kept) {
    const size_t align = align_in(bin);
    for (fk_bin *own = &memory->bins[bin]; own->spares && own->population > kept;
         own->population--) {
        unsigned char *block = (unsigned char *)(pop_spare(memory, bin) + 1);
        fk_deallocate(memory->source, block - align, align + room_in(bin), align);
        memory->held -= align + room_in(bin);
    }
}

static void empty_all_bins(fk_recycler *memory) {
    for (uint32_t bin = 0; bin < 2 * FK_RECYCLER_SIZES; bin++) shrink_bin(memory, bin, 0);
}

static fk_status add_spare(fk_recycler *memory, uint32_t bin) {
    const size_t align = align_in(bin), size = align + room_in(bin);
    if (size > memory->limit - memory->held) return FK_TOO_LARGE;
    unsigned char *start = fk_allocate(memory->source, size, align);
    if (!start) return FK_NO_MEMORY;
    memory->held += size;
    memory->bins[bin].population++;
    push_spare(memory, bin, (tag *)(void *)(start + align) - 1);
    return FK_OK;
}

// They can be done without.
static void add_spares(fk_recycler *memory, uint32_t bin, size_t count) {
    while (count > 0 && memory->held < memory->limit / 2 && add_spare(memory, bin) == FK_OK)
        count--;
}

// Small blocks come an eighth at a time, or a population that wavers would keep finding new peaks.
static bool refill(fk_recycler *memory, uint32_t bin) {
    fk_status status = add_spare(memory, bin);
    if (status == FK_TOO_LARGE) {
        empty_all_bins(memory);
        status = add_spare(memory, bin);
    }
    if (status != FK_OK) memory->refusal = status;
    memory->bins[bin].has_grown = true;
    if (status == FK_OK && room_in(bin) < LARGE_SIZE)
        add_spares(memory, bin, memory->bins[bin].population / 8 + 2);
    return status == FK_OK;
}

// The sizes within an octave stand in for one whose population has a brief peak, but not for
// one that is growing.
static uint32_t bin_with_spare(const fk_recycler *memory, uint32_t bin) {
    if (memory->bins[bin].has_grown) return bin;
    for (uint32_t larger = bin; larger <= bin + 8 && larger < 2 * FK_RECYCLER_SIZES; larger += 2)
        if (memory->bins[larger].spares) return larger;
    return bin;
}

static void *take_alone(fk_recycler *memory, uint64_t size, size_t align) {
    if (size > MOST_SIZE || size > PTRDIFF_MAX / 2 || size > memory->limit) {
        memory->refusal = FK_TOO_LARGE;
        return NULL;
    }
    const uint32_t bin = bin_with_spare(memory, bin_of(size, align));
    fk_bin *own = &memory->bins[bin];
    while (!own->spares && !refill(memory, bin)) {
        if (!memory->reclaim || !memory->reclaim(memory)) return NULL;
        // The source may have no more to give until it gets something back.
        if (!own->spares) empty_all_bins(memory);
    }
    if (++own->in_use > own->recent_peak) own->recent_peak = own->in_use;
    tag *taken = pop_spare(memory, bin);
    taken->bin = bin;
    return taken + 1;
}

static void *take(fk_recycler *memory, uint64_t size, size_t align) {
    if (memory->is_shared) fk_lock(&memory->lock);
    void *block = take_alone(memory, size, align);
    if (memory->is_shared) fk_unlock(&memory->lock);
    return block;
}

void *fk_recycler_take(fk_recycler *memory, uint64_t size) {
    return take(memory, size, sizeof(tag));
}

void *fk_recycler_take_zeroed(fk_recycler *memory, uint64_t size) {
    void *block = take(memory, size, sizeof(tag));
    return block ? memset(block, 0, (size_t)size) : NULL;
}

void fk_recycle(fk_recycler *memory, void *block) {
    if (!block) return;
    const uint32_t bin = ((tag *)block)[-1].bin;
    if (memory->is_shared) fk_lock(&memory->lock);
    fk_bin *own = &memory->bins[bin];
    own->in_use--;
    own->recent_frees++;
    push_spare(memory, bin, (tag *)block - 1);
    if (memory->is_shared) fk_unlock(&memory->lock);
}

static void *regrow(fk_recycler *memory, void *block, size_t used, uint64_t size, size_t align) {
    void *moved = take(memory, size, align);
    if (!moved) return NULL;
    if (block) memcpy(moved, block, used);
    fk_recycle(memory, block);
    return moved;
}

void *fk_recycler_regrow(fk_recycler *memory, void *block, size_t used, uint64_t size) {
    return regrow(memory, block, used, size, sizeof(tag));
}

static void *resize(void *context, void *block, size_t old_size, size_t new_size, size_t align) {
    if (new_size == 0) {
        fk_recycle(context, block);
        return NULL;
    }
    const size_t room = block ? room_in(((tag *)block)[-1].bin) : 0;
    if (new_size <= room && new_size > room / 2) return block;
    void *moved = regrow(context, block, fk_min_size(old_size, new_size), new_size, align);
    return moved || new_size > room ? moved : block;
}

fk_allocator fk_recycler_allocator(fk_recycler *memory) {
    return (fk_allocator){resize, memory};
}

// What is in flight or kept as a baseline peaks when packets are lost, by about what a round trip
// frees. Large blocks are too dear to keep for that. Small ones that are seldom freed, such as the
// cells of a grid, drift from one size to the next.
static size_t headroom_of(const fk_recycler *memory, uint32_t bin) {
    const fk_bin *own = &memory->bins[bin];
    if (room_in(bin) > MOST_HEADROOM_SIZE) return 0;
    const size_t for_losses =
        fk_min_size((size_t)((uint64_t)own->recent_frees * HEADROOM_TICKS / IDLE_TICKS),
                    own->recent_peak / 3 + KEPT_IN_A_BIN / room_in(bin));
    return fk_max_size(for_losses, room_in(bin) < LARGE_SIZE ? own->recent_peak / DRIFT_SHARE : 0);
}

static size_t population_needed(const fk_recycler *memory, uint32_t bin) {
    return memory->bins[bin].recent_peak + headroom_of(memory, bin);
}

// A size that is in use keeps a spare, for a block that is replaced now and then.
static size_t population_kept(const fk_recycler *memory, uint32_t bin) {
    const size_t needed = population_needed(memory, bin);
    return needed + (needed > 0) + KEPT_IN_A_BIN / room_in(bin);
}

static bool is_overgrown(const fk_recycler *memory, uint32_t bin) {
    const size_t population = memory->bins[bin].population;
    return population && population > population_kept(memory, bin) + headroom_of(memory, bin);
}

// Only a bin that has had to grow gets its headroom, or keeping that up would allocate by itself.
void fk_recycler_age(fk_recycler *memory) {
    if (++memory->age % IDLE_TICKS != 0) return;
    size_t idle = 0;
    for (uint32_t bin = 0; bin < 2 * FK_RECYCLER_SIZES; bin++)
        if (is_overgrown(memory, bin))
            idle += (memory->bins[bin].population - population_kept(memory, bin)) * room_in(bin);
    for (uint32_t bin = 0; bin < 2 * FK_RECYCLER_SIZES; bin++) {
        fk_bin *own = &memory->bins[bin];
        if (!own->population) continue;
        const size_t needed = population_needed(memory, bin);
        if (own->has_grown && own->population < needed)
            add_spares(memory, bin, needed - own->population);
        else if (idle > IDLE_BYTES_ALLOWED && is_overgrown(memory, bin))
            shrink_bin(memory, bin, population_kept(memory, bin));
        own->recent_peak = own->in_use;
        own->recent_frees = own->has_grown = 0;
    }
}

void fk_trim_list(fk_container *container) {
    if (container->block &&
        container->block->capacity > 4 * (uint64_t)container->block->count + KEPT_ENTRIES)
        (void)fk_container_shrink(container);
}

fk_status fk_recycler_create(fk_recycler **memory, size_t size, fk_allocator source, size_t limit) {
    if (!source.resize) return FK_INVALID;
    if (size > limit) return FK_TOO_LARGE;
    fk_recycler *made = fk_allocate(source, size, sizeof(uint64_t));
    if (!made) return FK_NO_MEMORY;
    *memory = memset(made, 0, size);
    made->source = source;
    made->limit = limit;
    made->held = size;
    return FK_OK;
}

void fk_recycler_destroy(fk_recycler *memory, size_t size) {
    empty_all_bins(memory);
    fk_deallocate(memory->source, memory, size, sizeof(uint64_t));
}
