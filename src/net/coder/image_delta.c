// Lanes come in groups. Each lane that moved in the last change has its word written, and so has
// each in a mask of the others. That is a tree in which a symbol says which of four parts have a
// change, in the context of which had one the last time. A struct of several groups first says how
// far it is to each one that has a change, and whether more follow.
#include "net/coder/image_delta.h"

enum {
    TREES = 4,     // Later groups share the contexts of earlier ones.
    INDEX_BITS = 6 // Of a lane in its group, and of a packed group's width.
};

// A node has an index among those of its height. The leaves' contexts come first.
typedef struct tree {
    uint32_t context, lane_count;
    uint64_t before; // The mask of the last change.
    bool is_borrowed;
} tree;

FK_INLINE uint32_t nodes_at(uint32_t lane_count, unsigned height) {
    return (uint32_t)(fk_min_size(lane_count, FK_GROUP) + (4U << 2 * height) - 1) >>
           2 * (height + 1);
}

static uint32_t tree_contexts(uint32_t lane_count) {
    return FK_NODE_CONTEXTS * (nodes_at(lane_count, 0) + nodes_at(lane_count, 1) + 1);
}

static uint32_t group_count(uint32_t lane_count) {
    return (lane_count + FK_GROUP - 1) / FK_GROUP;
}

uint32_t fk_mask_contexts(uint32_t lane_count) {
    return 1 + tree_contexts(lane_count) * (uint32_t)fk_min_size(group_count(lane_count), TREES);
}

FK_INLINE unsigned root_height(uint32_t lane_count) {
    return (unsigned)((lane_count > 4) + (lane_count > 16));
}

fk_node_place fk_place_of_node(uint32_t lane_count, uint32_t index) {
    unsigned height = 0;
    index %= tree_contexts(lane_count) / FK_NODE_CONTEXTS;
    for (; index >= nodes_at(lane_count, height); height++) index -= nodes_at(lane_count, height);
    const uint32_t parts = height ? nodes_at(lane_count, height - 1) : lane_count;
    return (fk_node_place){height, (unsigned)fk_min_size(parts - 4 * index, 4),
                           height == root_height(lane_count)};
}

FK_INLINE uint32_t lanes_in(const fk_shape *shape, uint32_t group) {
    return (uint32_t)fk_min_size(shape->lane_count - group * FK_GROUP, FK_GROUP);
}

FK_INLINE const fk_lane *first_lane_of(const fk_shape *shape, uint32_t group) {
    return shape->lanes + (size_t)group * FK_GROUP;
}

FK_INLINE uint64_t changes_in(const fk_shape *shape, uint32_t group, const unsigned char *a,
                              const unsigned char *b) {
    const fk_lane *lanes = first_lane_of(shape, group);
    uint64_t changes = 0;
    for (const fk_lane *lane = lanes + lanes_in(shape, group); lane > lanes;) {
        lane--;
        changes = 2 * changes + (((fk_load(a + lane->offset, 8) ^ fk_load(b + lane->offset, 8)) &
                                  lane->mask) != 0);
    }
    return changes;
}

FK_INLINE tree tree_of(const fk_shape *shape, uint32_t group, const fk_past *past) {
    const uint32_t count = shape->lane_count;
    return (tree){shape->mask_context + 1 + (group ? group % TREES * tree_contexts(count) : 0),
                  count,
                  past->base != past->prior ? changes_in(shape, group, past->base, past->prior) : 0,
                  past->is_borrowed};
}

// Which of the node's four parts have a bit in the mask.
FK_INLINE unsigned symbol_at(uint64_t mask, unsigned height, unsigned index) {
    if (height == 0) return mask >> 4 * index & 15;
    const unsigned width = 1U << 2 * height;
    const uint64_t part = ((uint64_t)1 << width) - 1;
    mask >>= 4 * width * index;
    return 1U * ((mask & part) != 0) + 2U * ((mask >> width & part) != 0) +
           4U * ((mask >> 2 * width & part) != 0) + 8U * ((mask >> 3 * width & part) != 0);
}

FK_INLINE uint32_t context_at(const tree *t, unsigned height, unsigned index) {
    const uint32_t lower = (height > 0 ? nodes_at(t->lane_count, 0) : 0) +
                           (height > 1 ? nodes_at(t->lane_count, 1) : 0);
    return t->context + FK_NODE_CONTEXTS * (lower + index) +
           (t->is_borrowed ? 16 : symbol_at(t->before, height, index));
}

FK_INLINE fk_past past_of(const unsigned char *base, const unsigned char *prior) {
    return (fk_past){base, prior ? prior : base, !prior};
}

// The bits of an escaped number that its lane has no room for. They do not depend on the size of an
// integer, which the two sides need not agree on.
static uint64_t excess_of(const fk_lane *lane, const unsigned char *image) {
    const uint64_t number = fk_load(image + lane->offset, lane->size);
    return (lane->kind == FK_LANE_SIGNED ? fk_sign_extend(number, 8U * lane->size) : number) >> 1 >>
           (lane->bits - 1);
}

// Writing

// The lanes that became escaped, stopped being so, or have another excess.
static uint64_t changed_escapes(const fk_shape *shape, uint32_t group, const unsigned char *image,
                                const unsigned char *base) {
    const uint64_t now = fk_escapes_in(shape, group, image),
                   old = fk_escapes_in(shape, group, base);
    uint64_t changes = now ^ old;
    for (uint64_t both = now & old; both; both &= both - 1) {
        const fk_lane *lane = first_lane_of(shape, group) + fk_lowest_bit(both);
        if (excess_of(lane, image) != excess_of(lane, base)) changes |= both & (0 - both);
    }
    return changes;
}

static void write_escapes(fk_encoder *out, const fk_shape *shape, uint32_t group, uint32_t context,
                          uint64_t changes, const unsigned char *image) {
    for (; changes; changes &= changes - 1) {
        const unsigned index = fk_lowest_bit(changes);
        const bool is_escaped = fk_escapes_in(shape, group, image) >> index & 1;
        fk_write_with_bits(out, context, FK_GROUP_ESCAPE, index, INDEX_BITS);
        fk_write_number(out, FK_CONTEXT_ESCAPE,
                        is_escaped ? 1 + excess_of(first_lane_of(shape, group) + index, image) : 0);
    }
}

// A full group of a large array is cheaper with all its words in one width, if most have changed.
static bool write_packed(fk_encoder *out, const fk_lane *lanes, uint32_t context, uint64_t mask,
                         const unsigned char *image, const unsigned char *base) {
    uint64_t all = 1;
    unsigned cost = 0;
    for (unsigned i = 0; i < FK_GROUP; i++) {
        const uint64_t word = fk_lane_word(&lanes[i], image);
        if (lanes[i].context != lanes->context || lanes[i].field != lanes->field) return false;
        // The distance allows for a sparse mask, which takes about 3 bits more.
        if (mask >> i & 1)
            cost += fk_word_distance(&lanes[i], word, fk_lane_word(&lanes[i], base)) - 3;
        all |= word;
    }
    const unsigned width = fk_bit_length(all);
    if (width > FK_MOST_BITS || width * FK_GROUP > cost) return false;
    fk_write_with_bits(out, context, FK_GROUP_PACKED, width, INDEX_BITS);
    for (unsigned i = 0; i < FK_GROUP; i++)
        fk_put_bits(&out->bits, fk_lane_word(&lanes[i], image), width);
    return true;
}

static void write_parts(fk_encoder *out, const tree *t, uint64_t mask, unsigned height,
                        unsigned index, unsigned parts) {
    for (; parts; parts &= parts - 1) {
        const unsigned part = 4 * index + fk_lowest_bit(parts),
                       symbol = symbol_at(mask, height, part);
        fk_write_symbol(out, context_at(t, height, part), symbol);
        if (height) write_parts(out, t, mask, height - 1, part, symbol);
    }
}

// What changed in a group.
typedef struct group_changes {
    uint32_t group;
    uint64_t words, escapes;
} group_changes;

FK_INLINE group_changes changes_of(const fk_shape *shape, uint32_t group,
                                   const unsigned char *image, const unsigned char *base) {
    return (group_changes){group, changes_in(shape, group, image, base),
                           shape->escapes ? changed_escapes(shape, group, image, base) : 0};
}

// Of the first group from that one on that has any. If there is none, it is of the last.
static group_changes find_changes(const fk_shape *shape, uint32_t group, const unsigned char *image,
                                  const unsigned char *base) {
    for (;; group++) {
        const group_changes found = changes_of(shape, group, image, base);
        if (found.words || found.escapes || group + 1 == group_count(shape->lane_count))
            return found;
    }
}

FK_INLINE void write_group(fk_encoder *out, const fk_shape *shape, group_changes changes,
                           const unsigned char *image, const fk_past *past, fk_motion *motion,
                           fk_accounts accounts) {
    const fk_lane *lanes = first_lane_of(shape, changes.group);
    const tree t = tree_of(shape, changes.group, past);
    const unsigned height = root_height(shape->lane_count);
    const uint32_t root = context_at(&t, height, 0);
    if (FK_UNLIKELY(changes.escapes))
        write_escapes(out, shape, changes.group, root, changes.escapes, image);
    if (past->is_borrowed && lanes_in(shape, changes.group) == FK_GROUP &&
        write_packed(out, lanes, root, changes.words, image, past->base)) {
        fk_charge_bits(out, accounts.first_field + lanes->field);
        return;
    }
    const uint64_t others = changes.words & ~t.before;
    const unsigned parts = others ? symbol_at(others, height, 0) : 0;
    fk_write_symbol(out, root, parts);
    if (height && parts) write_parts(out, &t, others, height - 1, 0, parts);
    fk_charge_bits(out, accounts.whole);
    fk_write_words(out, lanes, changes.words | t.before, image, past, motion, accounts.first_field);
}

static void write_groups(fk_encoder *out, const fk_shape *shape, const unsigned char *image,
                         const fk_past *past, fk_motion *motion, fk_accounts accounts) {
    const uint32_t groups = group_count(shape->lane_count);
    group_changes changes = find_changes(shape, 0, image, past->base);
    for (uint32_t done = 0;;) {
        const uint32_t after = changes.group + 1;
        const group_changes next =
            after < groups ? find_changes(shape, after, image, past->base) : (group_changes){0};
        const bool has_more = next.words || next.escapes;
        fk_write_number(out, shape->mask_context, 2 * (changes.group - done) + has_more);
        write_group(out, shape, changes, image, past, motion, accounts);
        if (!has_more) return;
        changes = next;
        done = after;
    }
}

void fk_write_image(fk_encoder *out, const fk_shape *shape, const unsigned char *image,
                    const unsigned char *base, const unsigned char *prior, uint32_t scale,
                    fk_accounts accounts) {
    fk_motion motion = {.scale = scale};
    const fk_past past = past_of(base, prior);
    if (FK_UNLIKELY(shape->lane_count > FK_GROUP))
        write_groups(out, shape, image, &past, &motion, accounts);
    else if (shape->lane_count > 0)
        write_group(out, shape, changes_of(shape, 0, image, base), image, &past, &motion, accounts);
}

// Reading

static void read_escape(fk_decoder *in, const fk_shape *shape, uint32_t group,
                        unsigned char *image) {
    const unsigned index = (unsigned)fk_read_bits(in, INDEX_BITS);
    const uint64_t number = fk_read_number(in, FK_CONTEXT_ESCAPE, UINT64_MAX);
    if (!fk_expect(in, index < lanes_in(shape, group), FK_CORRUPT)) return;
    const fk_lane *lane = first_lane_of(shape, group) + index;
    if (!lane->may_escape) return;
    fk_set_escaped(shape, group * FK_GROUP + index, image, number != 0);
    fk_store(image + lane->offset,
             (number ? number - 1 : 0) << 1 << (lane->bits - 1) | fk_lane_word(lane, image),
             lane->size);
}

static void read_packed(fk_decoder *in, const fk_shape *shape, uint32_t group,
                        unsigned char *image) {
    const unsigned width = (unsigned)fk_read_bits(in, INDEX_BITS);
    for (uint32_t i = 0; i < lanes_in(shape, group); i++)
        fk_accept_word(in, first_lane_of(shape, group) + i, fk_read_bits(in, width), image);
}

static uint64_t read_parts(fk_decoder *in, const tree *t, uint32_t lanes, unsigned height,
                           unsigned index, unsigned parts) {
    uint64_t mask = 0;
    if (!fk_expect(in, parts < 16, FK_CORRUPT)) return 0;
    for (; parts; parts &= parts - 1) {
        const unsigned part = 4 * index + fk_lowest_bit(parts);
        if (!fk_expect(in, part << 2 * height < lanes, FK_CORRUPT)) return 0;
        mask |= height ? read_parts(in, t, lanes, height - 1, part,
                                    fk_read_symbol(in, context_at(t, height - 1, part)))
                       : (uint64_t)1 << part;
    }
    return mask;
}

static void read_group(fk_decoder *in, const fk_shape *shape, uint32_t group, unsigned char *image,
                       const fk_past *past, fk_motion *motion) {
    const tree t = tree_of(shape, group, past);
    const unsigned height = root_height(shape->lane_count);
    unsigned parts;
    while ((parts = fk_read_symbol(in, context_at(&t, height, 0))) == FK_GROUP_ESCAPE)
        read_escape(in, shape, group, image);
    if (parts == FK_GROUP_PACKED)
        read_packed(in, shape, group, image);
    else
        fk_read_words(in, first_lane_of(shape, group),
                      t.before | read_parts(in, &t, lanes_in(shape, group), height, 0, parts),
                      image, past, motion);
}

void fk_read_image(fk_decoder *in, const fk_shape *shape, unsigned char *image,
                   const unsigned char *prior, uint32_t scale) {
    fk_motion motion = {.scale = scale};
    const uint32_t groups = group_count(shape->lane_count);
    const fk_past past = past_of(image, prior);
    for (uint32_t done = 0, has_more = groups > 0; has_more;) {
        const uint32_t number = groups > 1
                                    ? (uint32_t)fk_read_number(in, shape->mask_context,
                                                               2 * (uint64_t)(groups - done - 1))
                                    : 0;
        done += number / 2;
        has_more = number % 2;
        read_group(in, shape, done++, image, &past, &motion);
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
