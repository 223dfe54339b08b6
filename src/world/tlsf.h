// The allocator inside a world: two-level segregated fit, over offsets. Allocating and freeing
// are O(1).
//
// The block starts with an fk_tlsf_state, and then comes what its owner reserves. Chunks follow, up
// to `used`. Free chunks are never adjacent, nor last. A chunk is:
//
//   offset  size  meaning
//   0       4     its size, a multiple of 8, plus 1 if it is free, plus 2 * log2(alignment / 8)
//   4       4     the size of the chunk before, or 0
//   8             its bytes; in a free chunk of 16 or more, the next and the previous of its class
#ifndef FK_WORLD_TLSF_H
#define FK_WORLD_TLSF_H

#include "world/marks.h"

#include <firkin/status.h>

#define FK_TLSF_LEVELS 27
#define FK_TLSF_CLASSES 8 // In a level.

typedef struct fk_tlsf_state {
    uint32_t first, used;
    uint32_t last_size;
    uint32_t quarantine, quarantine_size; ///< A list of chunks, each naming the next.
    uint32_t free_size, unused;           ///< Of the chunks that are listed.
    uint32_t levels;                      ///< A bit for each level that has a free chunk.
    uint8_t classes[FK_TLSF_LEVELS + 5];
    uint32_t heads[FK_TLSF_LEVELS * FK_TLSF_CLASSES];
} fk_tlsf_state;

/// What is not in the block, since a snapshot must not bring it back.
typedef struct fk_tlsf {
    unsigned char *base; ///< Aligned to 64.
    size_t limit;
    size_t committed; ///< Less than `limit` only in reserved pages, and then it ends at a step.
    fk_status refusal;
    bool poisons;         ///< AddressSanitizer is told of what is free.
    fk_mark_table *marks; ///< NULL until a component is tracked.
} fk_tlsf;

static inline fk_tlsf_state *fk_tlsf_state_of(const fk_tlsf *tlsf) {
    return (fk_tlsf_state *)(void *)tlsf->base;
}

static inline void fk_tlsf_mark(const fk_tlsf *tlsf, size_t offset, size_t size) {
    if (FK_UNLIKELY(tlsf->marks)) fk_mark_bytes(tlsf->marks, offset, size);
}

/// Makes the first `size` bytes usable, or sets the refusal.
bool fk_tlsf_reach(fk_tlsf *tlsf, uint64_t size);

/// Drops all chunks, and zeroes the first `reserved` bytes, which are usable.
void fk_tlsf_reset(const fk_tlsf *tlsf, uint32_t reserved);

/// These take and give the offset of a chunk's bytes, and give 0 on failure. `align` is at most 64.
uint32_t fk_tlsf_allocate(fk_tlsf *tlsf, size_t size, size_t align);
uint32_t fk_tlsf_resize(fk_tlsf *tlsf, uint32_t offset, size_t size);
void fk_tlsf_free(const fk_tlsf *tlsf, uint32_t offset);

/// fk_tlsf_resize(), to grow. Where it poisons, the first few chunks that are left are not reused
/// until the quarantine is ended, so that a stale pointer is caught however late it is used.
uint32_t fk_tlsf_grow_with_quarantine(fk_tlsf *tlsf, uint32_t offset, size_t size);
void fk_tlsf_end_quarantine(const fk_tlsf *tlsf);

/// fk_tlsf_resize(), to grow, ending as near to `goal` as it finds room.
uint32_t fk_tlsf_grow_towards(fk_tlsf *tlsf, uint32_t offset, size_t size, uint32_t goal);

/// The chunks between `offset` and `end` move by `distance`, into a free chunk or past the last.
typedef struct fk_widening {
    uint32_t offset, end, distance;
    size_t moved_size; ///< The sum of their fk_tlsf_room(), without the free ones.
} fk_widening;

/// Makes a chunk hold a larger `size` where it lies, by moving the chunks up to the next free one
/// that is large enough. The plan has no distance on failure. Change the offsets, and then carry it
/// out. There is no quarantine.
fk_widening fk_tlsf_plan_widening(fk_tlsf *tlsf, uint32_t offset, size_t size);
void fk_tlsf_widen(const fk_tlsf *tlsf, fk_widening plan);

/// If nothing but free room lies between the chunk and that of `other`, and more follows, moves it
/// past the last. Returns its offset.
uint32_t fk_tlsf_move_away(fk_tlsf *tlsf, uint32_t offset, uint32_t other);

/// How many bytes a chunk holds.
size_t fk_tlsf_room(const fk_tlsf *tlsf, uint32_t offset);

/// Where it poisons, the first lets `size` bytes be copied from or to, and the second undoes that.
void fk_tlsf_unpoison(const fk_tlsf *tlsf, size_t size);
void fk_tlsf_poison(const fk_tlsf *tlsf, size_t size);

/// Copies the used part of the block at `from`, and may leave out the insides of free chunks.
void fk_tlsf_copy(unsigned char *to, const unsigned char *from);

/// Compaction: name the chunks that may move, plan it, change their offsets to the planned ones,
/// and slide.
void fk_tlsf_unpin(const fk_tlsf *tlsf, uint32_t offset);
void fk_tlsf_plan(const fk_tlsf *tlsf);
uint32_t fk_tlsf_planned(const fk_tlsf *tlsf, uint32_t offset);
void fk_tlsf_slide(const fk_tlsf *tlsf);

#endif
