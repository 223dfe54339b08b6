// Unrolls a schema's steps into lanes. It goes through them twice: to count, and then to fill in.
#include "net/coder/shape.h"

#include "net/coder/image_delta.h"

#include <firkin/server.h>

// What the elements of an array share: each starts again from that of the first.
typedef struct numbering {
    uint32_t context, quantizer, fields;
} numbering;

typedef struct flattener {
    fk_shape *shape;
    numbering next;
    uint16_t field;
    uint64_t end; // Of the image so far.
    bool may_escape;
} flattener;

static bool is_too_large(const flattener *f) {
    return f->shape->lane_count > FK_MAX_SENT_ELEMENTS ||
           f->shape->trim_count > FK_MAX_SENT_ELEMENTS || f->next.fields > FK_MAX_SENT_FIELDS ||
           f->end > FK_MAX_VALUE_SIZE;
}

static void add_lane(flattener *f, fk_lane lane) {
    lane.mask = fk_low_bits(UINT64_MAX, lane.bits);
    lane.most = lane.most < lane.mask ? lane.most : lane.mask;
    lane.field = f->field;
    if (lane.bits > 1) {
        lane.context = (uint32_t)fk_align_up(f->next.context, FK_ROW);
        f->next.context = lane.context + FK_LANE_CONTEXTS;
    }
    f->may_escape |= lane.may_escape;
    f->next.fields++;
    if (f->shape->lanes) f->shape->lanes[f->shape->lane_count] = lane;
    f->shape->lane_count++;
}

static void add_trim(flattener *f, const fk_field *member, uint32_t offset, fk_trim_kind kind) {
    if (f->shape->trims)
        f->shape->trims[f->shape->trim_count] = (fk_trim){
            member, offset, (uint32_t)f->end, f->shape->lane_count, 0, f->field, (uint8_t)kind};
    f->shape->trim_count++;
}

static fk_lane unsigned_lane(uint32_t offset, unsigned size, unsigned bits) {
    return (fk_lane){
        .most = UINT64_MAX, .offset = offset, .size = (uint8_t)size, .bits = (uint8_t)bits};
}

static void add_word(flattener *f, const fk_step *step, uint32_t offset) {
    fk_lane lane = unsigned_lane(offset, step->size, fk_field_bits(step->field));
    lane.most = step->most;
    if (step->is_signed) lane.kind = FK_LANE_SIGNED;
    if (step->field->kind == FK_DATA_FLOAT) lane.kind = FK_LANE_FLOAT;
    lane.may_escape =
        fk_field_is_integer(step->field) && step->most < fk_low_bits(UINT64_MAX, 8 * step->size);
    add_lane(f, lane);
}

// The four lanes of a rotation lie where its numbers do.
static void add_level(flattener *f, const fk_step *step, uint32_t offset) {
    const fk_field *field = step->field;
    const bool is_rotation = field->quantizing == FK_QUANTIZE_ROTATION;
    const fk_field *parts = is_rotation ? field->schema->fields : NULL;
    fk_lane lane = is_rotation ? unsigned_lane(offset + parts->offset, parts->size, 2)
                               : unsigned_lane(offset, step->size, fk_level_bits(step->quantizer));
    lane.most = step->most;
    lane.kind = is_rotation ? FK_LANE_ROTATION : FK_LANE_LEVEL;
    lane.may_escape = !field->is_clamped;
    lane.quantizer = (uint16_t)f->next.quantizer++;
    if (f->shape->quantizers) f->shape->quantizers[lane.quantizer] = *step->quantizer;
    add_lane(f, lane);
    for (uint32_t i = 1; is_rotation && i < 4; i++) {
        lane = unsigned_lane(offset + parts[i].offset, parts[i].size, field->bits);
        lane.kind = FK_LANE_PART;
        lane.may_escape = !field->is_clamped;
        add_lane(f, lane);
    }
}

static void add_member(flattener *f, const fk_step *step, uint32_t whole);

static void add_element(flattener *f, const fk_step *step, uint32_t offset) {
    const fk_field *field = step->field;
    if (step->kind == FK_STEP_STRUCT) {
        fk_lone_step spare;
        for (const fk_step *m = NULL; (m = fk_next_member(step, m, &spare));)
            add_member(f, m, offset);
    } else if (field->kind == FK_DATA_TEXT) {
        const numbering first = f->next;
        add_trim(f, field, offset, FK_TRIM_TEXT);
        for (uint32_t i = 0; i + 1 < field->size && !is_too_large(f); i++) {
            f->next = first;
            add_lane(f, unsigned_lane(offset + i, 1, 8));
        }
    } else if (field->kind == FK_DATA_HANDLE || field->kind == FK_DATA_ENTITY) {
        if (field->kind == FK_DATA_ENTITY) add_trim(f, field, offset, FK_TRIM_ENTITY);
        add_lane(f, unsigned_lane(offset, 4, 32));
        add_lane(f, unsigned_lane(offset + 4, 4, 32));
    } else if (step->kind == FK_STEP_LEVEL) {
        add_level(f, step, offset);
    } else {
        add_word(f, step, offset);
    }
}

static void add_member(flattener *f, const fk_step *step, uint32_t whole) {
    const fk_field *member = step->field;
    const uint32_t first_trim = f->shape->trim_count;
    if (member->count_size) {
        const uint64_t most = fk_min_size(
            fk_member_length(member), (uint32_t)fk_low_bits(UINT32_MAX, 8U * member->count_size));
        fk_lane count =
            unsigned_lane(whole + member->count_offset, member->count_size, fk_bit_length(most));
        count.most = most;
        add_lane(f, count);
        add_trim(f, member, whole, FK_TRIM_ARRAY);
    }
    uint32_t start = whole + member->offset;
    if (member->tag_size) {
        add_trim(f, member, whole, FK_TRIM_CASE);
        start = (uint32_t)f->end;
        f->end += fk_align_up(fk_member_end(member) - member->offset, 8);
    }
    const numbering first = f->next;
    const uint32_t before = f->shape->lane_count + f->shape->trim_count;
    for (uint32_t i = 0; i < fk_member_length(member) && !is_too_large(f); i++) {
        f->next = first;
        add_element(f, step, start + i * member->size);
        if (f->shape->lane_count + f->shape->trim_count == before) break;
    }
    fk_trim *own =
        f->shape->trims && fk_member_varies(member) ? f->shape->trims + first_trim : NULL;
    if (own) own->lane_count = f->shape->lane_count - own->first_lane;
}

static flattener flatten(fk_shape *shape, uint32_t context) {
    flattener f = {shape, {context, 0, 0}, 0, fk_align_up(shape->schema->size, 8), false};
    shape->lane_count = shape->trim_count = 0;
    const fk_field field = fk_field_of_schema(shape->schema);
    fk_lone_step lone, spare;
    const fk_step *whole = fk_compile_alone(&field, 0, &lone);
    for (const fk_step *m = NULL; (m = fk_next_member(whole, m, &spare));) {
        f.field = (uint16_t)(m->field - shape->schema->fields);
        add_member(&f, m, 0);
    }
    return f;
}

static void paint(fk_shape *shape) {
    static const unsigned char zero[4 * sizeof(double)];
    shape->is_plain = shape->trim_count == 0;
    if (shape->escapes) memset(shape->sent + shape->escapes, 0xFF, shape->size - shape->escapes);
    for (const fk_lane *lane = shape->lanes; lane < shape->lanes + shape->lane_count; lane++) {
        fk_store(shape->sent + lane->offset, UINT64_MAX, lane->size);
        if (fk_lane_has_level(lane))
            fk_image_set_level(lane, fk_level_of(&shape->quantizers[lane->quantizer], zero).number,
                               shape->blank);
        if (lane->kind == FK_LANE_LEVEL || lane->most != fk_low_bits(UINT64_MAX, 8U * lane->size))
            shape->is_plain = false;
    }
}

fk_status fk_shape_init(fk_shape *shape, const fk_schema *schema, fk_allocator allocator,
                        uint32_t *contexts) {
    *shape = (fk_shape){.schema = schema};
    const flattener counted = flatten(shape, *contexts);
    if (is_too_large(&counted)) return FK_TOO_LARGE;
    shape->size = (uint32_t)counted.end;
    if (counted.may_escape) {
        shape->escapes = shape->size;
        shape->size += (uint32_t)fk_align_up(shape->lane_count, FK_GROUP) / 8;
    }
    shape->field_count = counted.next.fields;
    const size_t lanes_size = shape->lane_count * sizeof(fk_lane),
                 trims_size = (size_t)fk_align_up(shape->trim_count * sizeof(fk_trim), 8),
                 quantizers_size = counted.next.quantizer * sizeof(fk_quantizer);
    const bool has_cases = counted.end > fk_align_up(schema->size, 8);
    shape->tables_size = lanes_size + trims_size + quantizers_size +
                         (size_t)shape->size * (2U + has_cases) + sizeof(uint64_t);
    unsigned char *tables = fk_allocate(allocator, shape->tables_size, sizeof(uint64_t));
    if (!tables) return FK_NO_MEMORY;
    shape->lanes = memset(tables, 0, shape->tables_size);
    shape->trims = (void *)(tables += lanes_size);
    shape->quantizers = (void *)(tables += trims_size);
    shape->sent = tables + quantizers_size;
    shape->blank = shape->sent + shape->size;
    if (has_cases) shape->scratch = shape->blank + shape->size;
    shape->mask_context = flatten(shape, *contexts).next.context;
    *contexts = shape->mask_context + fk_mask_contexts(shape->lane_count);
    paint(shape);
    return FK_OK;
}

void fk_shape_free(fk_shape *shape, fk_allocator allocator) {
    fk_deallocate(allocator, shape->lanes, shape->tables_size, sizeof(uint64_t));
}
