// Lanes come in groups of 64. A group's mask is a tree in which a symbol says which of four parts
// have a change, in the context of which had one the last time. A struct of several groups first
// says how far it is to each one that has a change.
#include "net/coder/image_delta.h"

#include "net/coder/word_delta.h"

enum {
    GROUP = 64,
    NODE_CONTEXTS = 16 + 1, // The last is for a borrowed baseline.
    TREES = 4               // Later groups share the contexts of earlier ones.
};

// A node has an index among those of its height. The leaves' contexts come first.
typedef struct tree {
    uint32_t contexts[3]; // The first of each height.
    unsigned height;      // Of the root.
    uint64_t before;      // The mask of the last change.
    bool is_borrowed;
} tree;

static uint32_t nodes_at(uint32_t lane_count, unsigned height) {
    return (uint32_t)(fk_min_size(lane_count, GROUP) + (4U << 2 * height) - 1) >> 2 * (height + 1);
}

static uint32_t tree_contexts(uint32_t lane_count) {
    return NODE_CONTEXTS * (nodes_at(lane_count, 0) + nodes_at(lane_count, 1) + 1);
}

static uint32_t group_count(uint32_t lane_count) {
    return (lane_count + GROUP - 1) / GROUP;
}

uint32_t fk_mask_contexts(uint32_t lane_count) {
    return 1 + tree_contexts(lane_count) * (uint32_t)fk_min_size(group_count(lane_count), TREES);
}

FK_INLINE uint32_t lanes_in(const fk_shape *shape, uint32_t group) {
    return (uint32_t)fk_min_size(shape->lane_count - group * GROUP, GROUP);
}

FK_INLINE const fk_lane *first_lane_of(const fk_shape *shape, uint32_t group) {
    return shape->lanes + (size_t)group * GROUP;
}

FK_INLINE uint64_t changes_in(const fk_shape *shape, uint32_t group, const unsigned char *a,
                              const unsigned char *b) {
    const fk_lane *lanes = first_lane_of(shape, group);
    uint64_t changes = 0;
    for (uint32_t i = lanes_in(shape, group); i-- > 0;)
        changes = 2 * changes + (fk_lane_word(&lanes[i], a) != fk_lane_word(&lanes[i], b));
    return changes;
}

FK_INLINE tree tree_of(const fk_shape *shape, uint32_t group, const unsigned char *base,
                       const unsigned char *prior) {
    const uint32_t count = shape->lane_count;
    const uint32_t leaves = shape->mask_context + 1 + group % TREES * tree_contexts(count);
    const uint32_t branches = leaves + NODE_CONTEXTS * nodes_at(count, 0);
    return (tree){{leaves, branches, branches + NODE_CONTEXTS * nodes_at(count, 1)},
                  (unsigned)((count > 4) + (count > 16)),
                  prior ? changes_in(shape, group, base, prior) : 0,
                  !prior};
}

FK_INLINE unsigned symbol_at(uint64_t mask, unsigned height, unsigned index) {
    const unsigned width = 1U << 2 * height;
    unsigned symbol = 0;
    if (height == 0) return mask >> 4 * index & 15;
    for (unsigned part = 0; part < 4; part++)
        symbol |= (unsigned)(fk_low_bits(mask >> width * (4 * index + part), width) != 0) << part;
    return symbol;
}

FK_INLINE uint32_t context_at(const tree *t, unsigned height, unsigned index) {
    return t->contexts[height] + NODE_CONTEXTS * index +
           (t->is_borrowed ? 16 : symbol_at(t->before, height, index));
}

static void write_mask(fk_encoder *out, const tree *t, uint64_t mask, unsigned height,
                       unsigned index) {
    unsigned symbol = symbol_at(mask, height, index);
    fk_write_symbol(out, context_at(t, height, index), symbol);
    for (; height && symbol; symbol &= symbol - 1)
        write_mask(out, t, mask, height - 1, 4 * index + fk_lowest_bit(symbol));
}

static uint64_t read_mask(fk_decoder *in, const tree *t, uint32_t lanes, unsigned height,
                          unsigned index) {
    uint64_t mask = 0;
    for (unsigned symbol = fk_read_symbol(in, context_at(t, height, index)); symbol;
         symbol &= symbol - 1) {
        const unsigned part = 4 * index + fk_lowest_bit(symbol);
        if (!fk_expect(in, part << 2 * height < lanes, FK_CORRUPT)) return 0;
        mask |= height ? read_mask(in, t, lanes, height - 1, part) : (uint64_t)1 << part;
    }
    return mask;
}

FK_INLINE fk_past past_of(const fk_lane *lane, const unsigned char *base,
                          const unsigned char *prior) {
    return (fk_past){fk_lane_word(lane, base), fk_lane_word(lane, prior ? prior : base), !prior};
}

void fk_write_image(fk_encoder *out, const fk_shape *shape, const unsigned char *image,
                    const unsigned char *base, const unsigned char *prior, fk_accounts accounts) {
    const uint32_t groups = group_count(shape->lane_count);
    for (uint32_t group = 0, done = 0; group < groups; group++) {
        uint64_t mask = changes_in(shape, group, image, base);
        if (groups > 1 && !mask) continue;
        if (groups > 1) fk_write_number(out, shape->mask_context, group + 1 - done);
        done = group + 1;
        const tree t = tree_of(shape, group, base, prior);
        write_mask(out, &t, mask, t.height, 0);
        fk_charge_bits(out, accounts.whole);
        for (; mask; mask &= mask - 1) {
            const fk_lane *lane = first_lane_of(shape, group) + fk_lowest_bit(mask);

            fk_write_lane(out, lane, fk_lane_word(lane, image), past_of(lane, base, prior));
            fk_charge_bits(out, accounts.first_field + lane->field);
        }
    }
    if (groups > 1) fk_write_number(out, shape->mask_context, 0);
    fk_charge_bits(out, accounts.whole);
}

static void read_group(fk_decoder *in, const fk_shape *shape, uint32_t group, unsigned char *image,
                       const unsigned char *prior) {
    const tree t = tree_of(shape, group, image, prior);
    for (uint64_t mask = read_mask(in, &t, lanes_in(shape, group), t.height, 0); mask;
         mask &= mask - 1) {
        const fk_lane *lane = first_lane_of(shape, group) + fk_lowest_bit(mask);
        fk_store(image + lane->offset, fk_read_lane(in, lane, past_of(lane, image, prior)),
                 lane->size);
    }
}

void fk_read_image(fk_decoder *in, const fk_shape *shape, unsigned char *image,
                   const unsigned char *prior) {
    const uint32_t groups = group_count(shape->lane_count);
    if (groups == 1) read_group(in, shape, 0, image, prior);
    for (uint32_t done = 0; groups > 1;) {
        const uint32_t gap = (uint32_t)fk_read_number(in, shape->mask_context, groups - done);
        if (gap == 0) return;
        done += gap;
        read_group(in, shape, done - 1, image, prior);
    }
}

unsigned fk_image_distance(const fk_shape *shape, const unsigned char *image,
                           const unsigned char *base, unsigned most) {
    unsigned distance = 0;
    for (uint32_t i = 0; i < lanes_in(shape, 0) && distance <= most; i++) {
        const fk_lane *lane = &shape->lanes[i];
        const uint64_t word = fk_lane_word(lane, image), old = fk_lane_word(lane, base);
        if (word != old) distance += fk_word_distance(lane, word, old);
    }
    return distance;
}
