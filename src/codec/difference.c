// Names the first difference between two states. Ops come in an order that depends on capacity, so
// "first" is by identity: two peers that hunt one desync get the same line.
#include "codec/any.h"
#include "codec/diff.h"
#include "codec/patch.h"
#include "codec/print.h"
#include "containers/roster.h"

// Room for what an op's key or value may point at, if that is not in a block.
typedef union view {
    uint32_t index;
    fk_handle handle;
    fk_text text;
    fk_any any;
} view;

typedef struct finder {
    const fk_codec *codec;
    fk_op first; // Its kind is 0 until there is one.
    view key, old_value, new_value;
} finder;

static const void *held(const void *pointer, view *room, size_t size) {
    return pointer && size ? memcpy(room, pointer, size) : pointer;
}

// An entry that only moved comes after any that differs, and the free list last.
static int rank_of(const fk_op *op) {
    return op->kind >= FK_OP_MOVE ? (int)op->kind : 0;
}

static int compare_ops(const finder *f, const fk_op *a, const fk_op *b) {
    if (rank_of(a) != rank_of(b)) return rank_of(a) - rank_of(b);
    fk_field identity = fk_identity_field(f->codec->type);
    int order = fk_field_compare(&identity, a->key, b->key);
    return order != 0 ? order : (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

static bool keep_first(void *context, const fk_op *op, uint32_t run) {
    (void)run;
    finder *f = context;
    const fk_type *type = f->codec->type;
    size_t value_size = fk_field_is_view(&type->value) ? f->codec->value.size : 0;
    int order = f->first.kind ? compare_ops(f, op, &f->first) : -1;
    if (order == 0 && op->kind == FK_OP_ADD && type->kind == FK_KIND_INTERNER) {
        f->first.kind = FK_OP_CHANGE;
        f->first.new_value = held(op->new_value, &f->new_value, value_size);
    }
    if (order >= 0) return true;
    size_t key_size = type->key.size ? 0 : fk_identity_field(type).size;
    f->first = *op;
    f->first.key =
        held(op->key, &f->key, fk_field_is_view(&type->key) ? sizeof(fk_text) : key_size);
    f->first.old_value = held(op->old_value, &f->old_value, value_size);
    f->first.new_value = held(op->new_value, &f->new_value, value_size);
    return true;
}

static void print_index(fk_printer *printer, uint64_t index) {
    fk_print(printer, "[");
    fk_print_number(printer, index);
    fk_print(printer, "]");
}

static void print_side(fk_printer *printer, const fk_part *part, const fk_field *field,
                       const void *element, bool with_type) {
    if (!element || field->kind == FK_DATA_NONE) {
        fk_print(printer, element ? "present" : "absent");
        return;
    }
    if (with_type) fk_print_type(printer, part, element);
    fk_print(printer, with_type ? " " : "");
    fk_print_element(printer, part, field, element);
}

static void print_change(fk_printer *printer, const fk_part *part, const fk_field *field,
                         const void *a, const void *b);

static void print_member_change(fk_printer *printer, const fk_part *part, const fk_field *member,
                                const void *a, const void *b) {
    size_t in_a = fk_elements_in_use(member, a), in_b = fk_elements_in_use(member, b), i = 0;
    while (i < in_a && i < in_b &&
           fk_elements_same(part, member, fk_element(member, a, i), fk_element(member, b, i)))
        i++;
    if (member->length) print_index(printer, i);
    print_change(printer, part, member, i < in_a ? fk_element(member, a, i) : NULL,
                 i < in_b ? fk_element(member, b, i) : NULL);
}

// The rest of the path to where two elements differ, and what each has there. Either may be NULL.
static void print_change(fk_printer *printer, const fk_part *part, const fk_field *field,
                         const void *a, const void *b) {
    bool are_anys = a && b && field->kind == FK_DATA_ANY;
    bool types_differ = are_anys && !fk_any_same_type(*(const fk_any *)a, *(const fk_any *)b);
    if (are_anys && !types_differ && !fk_any_is_string(a)) {
        fk_field inner = fk_any_field(part, a);
        print_change(printer, part, &inner, ((const fk_any *)a)->data, ((const fk_any *)b)->data);
    } else if (a && b && field->kind == FK_DATA_STRUCT) {
        const fk_field *member = fk_first_member(field);
        while (fk_members_same(part, member, a, b)) member++;
        // A column map's value has no name of its own.
        if (strcmp(member->name, FK_ROW_VALUE_NAME) != 0) {
            fk_print(printer, ".");
            fk_print_escaped(printer, fk_text_of(member->name));
        }
        print_member_change(printer, part, member, a, b);
    } else {
        fk_print(printer, ": ");
        print_side(printer, part, field, a, types_differ);
        fk_print(printer, " != ");
        print_side(printer, part, field, b, types_differ);
    }
}

static void print_move(fk_printer *printer, const fk_type *type, fk_bytes a, fk_bytes b,
                       const fk_op *op) {
    fk_walk at, moved;
    uint32_t place = 0, new_place = op->place;
    if (!fk_block_find(type, a, op->key, &moved)) return;
    for (at = fk_block_walk(type, a); fk_walk_next(&at) && at.value != moved.value;) place++;
    bool is_same_place = type->kind == FK_KIND_SLOT_MAP && place == new_place;
    fk_print(printer, is_same_place ? ": next generation " : ": place ");
    fk_print_number(printer, is_same_place ? fk_next_generation(type, a.data, place) : place);
    fk_print(printer, " != ");
    fk_print_number(printer, is_same_place ? fk_next_generation(type, b.data, place) : new_place);
}

// The slot that is reused after `turn` others.
static void print_vacancy(fk_printer *printer, const fk_codec *codec, const fk_header *block,
                          uint32_t turn) {
    uint32_t count = fk_vacancy_count(block);
    fk_handle next = {0};
    if (turn < count) next = fk_vacancy_at(codec->type, block, count - 1 - turn);
    if (turn < count)
        fk_print_key(printer, codec, &next);
    else
        fk_print(printer, "absent");
}

static void print_free_lists(fk_printer *printer, const fk_codec *codec, const fk_header *a,
                             const fk_header *b) {
    uint32_t in_a = fk_vacancy_count(a), in_b = fk_vacancy_count(b), turn = 0;
    while (turn < in_a && turn < in_b &&
           fk_vacancy_at(codec->type, a, in_a - 1 - turn).bits ==
               fk_vacancy_at(codec->type, b, in_b - 1 - turn).bits)
        turn++;
    fk_print(printer, ".(free list)");
    print_index(printer, turn);
    fk_print(printer, ": ");
    print_vacancy(printer, codec, a, turn);
    fk_print(printer, " != ");
    print_vacancy(printer, codec, b, turn);
}

fk_status fk_first_difference(const fk_type *type, fk_bytes a, fk_bytes b, fk_allocator scratch,
                              const char *name, fk_string *out, const fk_codec_options *options) {
    fk_codec codec;
    finder f = {.codec = &codec};
    fk_status status = fk_codec_init(&codec, type, options, FK_TO_INSPECT);
    if (status == FK_OK) status = fk_find_ops(&codec, a, b, scratch, keep_first, &f);
    if (status != FK_OK || !f.first.kind) return status == FK_OK ? FK_NOT_FOUND : status;
    // Growing the string would move what is being printed.
    if (a.data == out->base.block || b.data == out->base.block) return FK_INVALID;

    const fk_op *op = &f.first;
    fk_printer printer = fk_printer_to(out, true);
    fk_print_escaped(&printer, fk_text_of(name));
    if (op->kind == FK_OP_FREE_LIST) {
        print_free_lists(&printer, &codec, a.data, b.data);
        return fk_printer_finish(&printer);
    }
    fk_print(&printer, "[");
    fk_print_key(&printer, &codec, op->key);
    fk_print(&printer, "]");
    if (type->kind == FK_KIND_MULTIMAP) print_index(&printer, op->ordinal);
    if (op->kind == FK_OP_MOVE)
        print_move(&printer, type, a, b, op);
    else
        print_change(&printer, &codec.value, &type->value, op->old_value, op->new_value);
    return fk_printer_finish(&printer);
}
