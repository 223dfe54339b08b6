// The model that needs no learning. Each code comes from rough weights for its symbols, and all the
// contexts that expect the same share it.
#include "net/coder/image_delta.h"
#include "net/coder/slot_list.h"
#include "net/state/update.h"

enum { SURE = 1 << 16, MOST_KEYS = 128 }; // The weights of a code add up to about SURE.

// Fills in the weights, which start at 0, of one of a family's codes.
typedef void (*weigher)(uint32_t *weights, unsigned key);

typedef struct family {
    weigher weigh;
    uint8_t codes[MOST_KEYS]; // By key, from 1. Each is made when it is first needed.
} family;

static void assign(fk_model *model, uint32_t context, family *codes, unsigned key) {
    if (!codes->codes[key]) {
        uint32_t weights[FK_SYMBOLS] = {0};
        uint8_t lengths[FK_SYMBOLS];
        FK_ASSERT(model->code_count < model->code_room, "the built-in codes fit their model");
        codes->weigh(weights, key);
        fk_choose_lengths(weights, lengths);
        (void)fk_prefix_code_init(&model->codes[model->code_count++], lengths);
        codes->codes[key] = (uint8_t)model->code_count;
    }
    model->code_of[context] = codes->codes[key] - 1;
}

// Shares `total` among `count` symbols that are `stride` apart, and stand for lengths from 1. They
// fall off from the peak, faster above than below, and less with a larger `width`.
static void add_peak(uint32_t *weights, size_t stride, unsigned count, uint32_t total,
                     unsigned peak, unsigned width) {
    uint32_t shares[FK_SYMBOLS], sum = 0;
    for (unsigned length = 1; length <= count; length++) {
        const unsigned square = (length - peak) * (length - peak),
                       spread = 16 + 16 * square / (width * (length < peak ? 6 : 3));
        sum += shares[length - 1] = (1U << 22) / (spread * spread);
    }
    for (size_t i = 0; i < count; i++)
        weights[i * stride] += (uint32_t)((uint64_t)total * shares[i] / sum);
}

// The same for residuals of either sign.
static void add_residuals(uint32_t *weights, unsigned count, uint32_t total, unsigned peak,
                          unsigned width) {
    add_peak(weights, 2, count, total / 2, peak, width);
    add_peak(weights + 1, 2, count, total / 2, peak, width);
}

// The protocol's own symbols

enum { ANY_NUMBER, SMALL_NUMBER, MOSTLY_ONE, WIDE_NUMBER };

static void weigh_number(uint32_t *weights, unsigned key) {
    for (unsigned i = 0; i < FK_NUMBER_SYMBOLS; i++)
        weights[i] = key == WIDE_NUMBER    ? (i < FK_LENGTH_SYMBOL + 32 ? SURE / 32 : 1)
                     : key == SMALL_NUMBER ? SURE / (4 + i * i * i / 4)
                                           : SURE / (12 + i * i / 2);
    if (key == MOSTLY_ONE) weights[1] = SURE;
}

static void weigh_byte(uint32_t *weights, unsigned key) {
    (void)key;
    for (unsigned i = 0; i < FK_BYTE_SYMBOLS; i++)
        weights[i] = i < FK_SMALL_BYTES ? SURE / 512 + SURE / 12 / (i + 1) : SURE / 128;
    weights[0] = SURE / 4;
}

// The key is the context's place among those of gaps.
static void weigh_slot(uint32_t *weights, unsigned key) {
    const unsigned gap_class = key / 2;
    const bool has_known = key % 2;
    for (unsigned i = 0; i < FK_LIST_ENDS; i++)
        weights[i] = SURE / (has_known ? 64U : 8U) / (i ? 4 : 1);
    for (unsigned i = 0; has_known && i < FK_MOST_SKIPPED; i++)
        weights[FK_KNOWN_SLOT + i] = SURE / (gap_class ? 6U : 1U) / (1 + 8 * i * i);
    add_peak(weights + FK_SLOT_AHEAD, 1, FK_SLOT_BITS + 1, SURE / 2,
             gap_class > 1 ? 2 * gap_class : 3, gap_class > 1 ? 4 : 12);
    if (gap_class == 1) weights[FK_SLOT_AHEAD] += SURE / 4;
    weights[FK_ANY_SLOT] = SURE / 256;
}

static void weigh_kind(uint32_t *weights, unsigned key) {
    (void)key;
    weights[FK_UPDATE_DESTROYED] = weights[FK_UPDATE_HIDDEN] = SURE / 48;
    weights[FK_UPDATE_SPAWN] = SURE / 12;
    weights[FK_UPDATE_RESHAPE] = SURE / 64;
    weights[FK_UPDATE_CHANGE] = SURE / 16;
    for (unsigned code = 1; code <= fk_code_of_scale(FK_MOST_SCALE); code++) {
        const uint32_t scale = fk_scale_of_code(code), times = scale / FK_UNIT_SCALE;
        weights[FK_UPDATE_CHANGE + code] =
            scale % FK_UNIT_SCALE
                ? SURE / 512
                : SURE / (times == 1 ? 1 : 10 + times * times / 4 * (1 + times / 8));
    }
}

// The key is the size of the mask.
static void weigh_pieces(uint32_t *weights, unsigned key) {
    for (unsigned mask = 0; mask < 1U << key; mask++)
        weights[mask] = mask ? SURE >> fk_count_bits(mask) : SURE / 16;
}

static void weigh_structure(uint32_t *weights, unsigned key) {
    (void)key;
    for (unsigned i = 0; i < 2 * FK_USES_TRANSFERS; i++) weights[i] = SURE >> 2 * fk_count_bits(i);
    weights[FK_NEW_COMPONENTS] *= 2;
}

// Masks. The key has the parts that may change, and then what the node is.

enum { INNER_NODE = 0, QUIET_ROOT = 16, BUSY_ROOT = 32 };

static void weigh_node(uint32_t *weights, unsigned key) {
    static const uint32_t by_count[] = {0, SURE / 6, SURE / 14, SURE / 16, SURE / 10};
    uint32_t sum = 0;
    for (unsigned parts = 1; parts < 16; parts++)
        if (!(parts & ~key)) sum += weights[parts] = by_count[fk_count_bits(parts)];
    if (key >= QUIET_ROOT) weights[0] = key >= BUSY_ROOT ? sum / 16 : 2 * sum + 1;
}

static void assign_masks(fk_model *model, const fk_shape *shape, family *nodes) {
    for (uint32_t i = 0; i < fk_mask_contexts(shape->lane_count) - 1; i++) {
        const fk_node_place node = fk_place_of_node(shape->lane_count, i / FK_NODE_CONTEXTS);
        const unsigned before = i % FK_NODE_CONTEXTS % 16, all = (1U << node.parts) - 1;
        assign(model, shape->mask_context + 1 + i, nodes,
               (node.height ? all : all & ~before) + (!node.is_root ? INNER_NODE
                                                      : before      ? QUIET_ROOT
                                                                    : BUSY_ROOT));
    }
}

// Lanes

// What the last residual of the struct suggests. A key is a length times this, plus one of these.
enum { NO_HINT, LIKE_THE_LAST, LAST_WAS_EXACT, HINTS };

// The length is the one that a miss is expected to have. Some things move exactly in a line.
static void weigh_moving(uint32_t *weights, unsigned key) {
    const unsigned length = key / HINTS, hint = key % HINTS;
    const bool is_calm = length < 3 || hint == LAST_WAS_EXACT;
    const uint32_t exact = hint == LAST_WAS_EXACT       ? SURE / 3
                           : is_calm || hint == NO_HINT ? SURE / 4
                                                        : SURE / 48;
    weights[FK_WORD_SAME] = hint == LAST_WAS_EXACT ? SURE / 4 : is_calm ? SURE / 6 : SURE / 16;
    weights[FK_WORD_GUESS] = exact;
    weights[FK_WORD_MISS] = weights[FK_WORD_MISS + 1] = exact / (length > 6 ? 4 : 8);
    weights[FK_WORD_ZERO] = weights[FK_WORD_PRIOR] = SURE / 128;
    for (unsigned i = FK_WORD_LONG_STEP; i <= FK_WORD_OTHER_UNITS; i++)
        weights[i] = length > 14 ? SURE / 32 : SURE / 512;
    add_residuals(weights + FK_WORD_STEP, FK_NEAR_LENGTH, SURE / 12, length + 1, 8);
    add_residuals(weights + FK_WORD_MISS, FK_NEAR_LENGTH, SURE / 2, length, 4 + length / 8);
}

// The length is the one that a step is expected to have.
static void weigh_resting(uint32_t *weights, unsigned key) {
    const unsigned length = key / HINTS;
    weights[FK_WORD_ZERO] = SURE / 16;
    weights[FK_WORD_LONG_STEP] = length > 18 ? SURE / 8 : SURE / 16;
    weights[FK_WORD_LITERAL] = length > 18 ? SURE / 4 : SURE / 64;
    weights[FK_WORD_OTHER_UNITS] = SURE / 128;
    add_residuals(weights + FK_WORD_STEP, FK_NEAR_LENGTH, SURE, length,
                  key % HINTS == NO_HINT ? 12 : 4);
}

// The key is the longest that the residual is likely to be, or 0 for a float's exponent.
static void weigh_second(uint32_t *weights, unsigned key) {
    if (key)
        add_residuals(weights, key, SURE, key - 1, key == 32 ? 4 : 32);
    else
        add_residuals(weights, FK_LITERAL_EXPONENTS, SURE, FK_LITERAL_EXPONENTS / 2 + 5, 16);
}

// The middle of the lengths that have that class.
static unsigned length_of_class(const uint8_t *classes, unsigned wanted) {
    unsigned sum = 0, count = 0;
    for (unsigned length = 0; length <= FK_NEAR_LENGTH; length++) {
        sum += classes[length] == wanted ? length : 0;
        count += classes[length] == wanted;
    }
    return count ? (sum + count / 2) / count : 0;
}

typedef struct families {
    family numbers, bytes, nodes, moving, resting, second;
    unsigned row_lengths[FK_ROW_RESTING], column_lengths[FK_ROW];
} families;

// `step` is the length of the scaled last step, and `last` that of the last residual.
static unsigned moving_key(unsigned step, bool has_last, unsigned last) {
    const unsigned own = step - step / 4, length = has_last ? (3 * own + 5 * last + 4) / 8 : own;
    if (has_last && last <= 2 && own > 6) return HINTS * step + LAST_WAS_EXACT;
    return HINTS * (length > 6 ? length & ~1U : length) + (has_last ? LIKE_THE_LAST : NO_HINT);
}

// A float that starts to move mostly takes all its last places.
static unsigned resting_key(const fk_lane *lane, unsigned row, bool has_last, unsigned last) {
    const bool is_borrowed = row >= FK_ROW_BORROWED;
    const unsigned base = row - (is_borrowed ? FK_ROW_BORROWED : FK_ROW_RESTING);
    const bool is_fine = lane->kind == FK_LANE_FLOAT && base != FK_BASE_WHOLE;
    if (has_last && (!is_fine || (base != FK_BASE_ZERO && last > 11)))
        return HINTS * last + (is_borrowed ? NO_HINT : LIKE_THE_LAST);
    if (is_fine) return HINTS * (is_borrowed || base == FK_BASE_ZERO ? 22 : 18) + NO_HINT;
    return HINTS * (is_borrowed && lane->bits > 8 ? 8 : 3) + NO_HINT;
}

static unsigned second_key(const fk_lane *lane, unsigned symbol) {
    if (symbol == FK_WORD_LITERAL) return 0;
    return symbol == FK_WORD_OTHER_UNITS ? FK_NEAR_LENGTH : lane->bits > 32 ? 64 : 32;
}

static void assign_lane(fk_model *model, const fk_lane *lane, families *all) {
    for (unsigned i = 0; i < FK_LANE_CONTEXTS; i++) {
        const unsigned row = i / FK_ROW, column = i % FK_ROW, last = all->column_lengths[column];
        if (row < FK_ROW_RESTING)
            assign(model, lane->context + i, &all->moving,
                   moving_key(all->row_lengths[row], column != 0, last));
        else if (row < FK_ROW_SECOND)
            assign(model, lane->context + i, &all->resting,
                   resting_key(lane, row, column != 0, last));
        else
            assign(model, lane->context + i, &all->second, second_key(lane, column));
    }
}

static void assign_shape(fk_model *model, const fk_shape *shape, families *all) {
    if (shape->lane_count == 0) return;
    assign(model, shape->mask_context, &all->numbers, SMALL_NUMBER);
    assign_masks(model, shape, &all->nodes);
    // The later elements of an array have the contexts of the first.
    for (uint32_t i = 0, done = 0; i < shape->lane_count; i++) {
        if (shape->lanes[i].context <= done) continue;
        assign_lane(model, &shape->lanes[i], all);
        done = shape->lanes[i].context;
    }
}

static void assign_component(fk_model *model, const fk_sent_component *component, families *all) {
    for (uint32_t i = FK_SENT_COMPONENT_BYTES; component->codec && i < FK_SENT_COMPONENT_CONTEXTS;
         i++)
        assign(model, component->context + i, &all->bytes, 0);
    assign_shape(model, &component->shape, all);
}

static void assign_fixed(fk_model *model, family *numbers) {
    family slots = {.weigh = weigh_slot}, kinds = {.weigh = weigh_kind},
           pieces = {.weigh = weigh_pieces}, structures = {.weigh = weigh_structure};
    assign(model, FK_CONTEXT_TICK_ERROR, numbers, ANY_NUMBER); // The first is every context's.
    assign(model, FK_CONTEXT_TICK, numbers, SMALL_NUMBER);
    assign(model, FK_CONTEXT_GENERATION, numbers, MOSTLY_ONE);
    assign(model, FK_CONTEXT_LENDER, numbers, MOSTLY_ONE);
    assign(model, FK_CONTEXT_ESCAPE, numbers, WIDE_NUMBER);
    assign(model, FK_CONTEXT_MODEL_GAP, numbers, MOSTLY_ONE);
    assign(model, FK_CONTEXT_MODEL_NUMBER, numbers, SMALL_NUMBER);
    assign(model, FK_CONTEXT_KIND, &kinds, 0);
    assign(model, FK_CONTEXT_STRUCTURE, &structures, 0);
    assign(model, FK_CONTEXT_SPAWN_STRUCTURE, &structures, 0);
    for (unsigned i = 0; i < 2 * FK_GAP_CLASSES; i++) assign(model, FK_CONTEXT_GAP + i, &slots, i);
    for (unsigned i = 0; i < FK_MASK_BITS; i++)
        assign(model, FK_CONTEXT_PIECES + i, &pieces, i + 1);
}

fk_model *fk_built_in_model(const fk_compiled_protocol *protocol) {
    fk_model *model =
        fk_model_create(fk_recycler_allocator(protocol->memory), protocol->context_count);
    if (!model) return NULL;
    families all = {.numbers.weigh = weigh_number,
                    .bytes.weigh = weigh_byte,
                    .nodes.weigh = weigh_node,
                    .moving.weigh = weigh_moving,
                    .resting.weigh = weigh_resting,
                    .second.weigh = weigh_second};
    for (unsigned i = 0; i < FK_ROW_RESTING; i++)
        all.row_lengths[i] = length_of_class(fk_row_of_length, i);
    for (unsigned i = 0; i < FK_ROW; i++)
        all.column_lengths[i] = length_of_class(fk_column_of_length, i);
    assign_fixed(model, &all.numbers);
    for (uint32_t i = 0; i < protocol->component_count; i++)
        assign_component(model, &protocol->components[i], &all);
    assign_shape(model, &protocol->input, &all);
    return model;
}
