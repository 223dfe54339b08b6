#include "net/state/snapshot_check.h"

#include "codec/diff.h"
#include "codec/lists.h"
#include "codec/value.h"
#include "containers/entry_span.h"
#include "net/state/local_ids.h"

#define MAY_NOT_FIT (FK_HAS_LEVELS | FK_HAS_LIMITS | FK_MAY_BE_UNREADABLE)

typedef struct checker {
    const fk_sent_component *component;
    bool checks_ids, checks_values;
    fk_findings *found;
    fk_status status;
} checker;

static bool check_part(checker *c, const fk_part *part, const void *value) {
    if (c->checks_values && part->size)
        c->status = fk_count_escapes(part, value, &c->found->escapes);
    return c->status == FK_OK;
}

// Returns whether there is more to find.
static bool check_entry(checker *c, const void *key, const void *value) {
    const fk_codec *codec = c->component->codec;
    const fk_id_mapping mapping = fk_without_local_ids();
    c->found->has_local_ids = c->checks_ids && !(fk_keeps_ids(&codec->key, key, &mapping) &&
                                                 fk_keeps_ids(&codec->value, value, &mapping));
    if (c->found->has_local_ids) return false;
    if (c->component->is_lists) {
        const fk_any *list = value;
        c->found->escapes += fk_list_escapes((fk_bytes){list->data, list->size});
    }
    return (c->checks_ids || c->checks_values) && check_part(c, &codec->key, key) &&
           check_part(c, &codec->value, value);
}

static bool check_op(void *context, const fk_op *op, uint32_t run) {
    (void)run;
    checker *c = context;
    c->found->differs = true;
    if (op->kind != FK_OP_ADD && op->kind != FK_OP_CHANGE) return c->checks_ids || c->checks_values;
    return check_entry(c, op->key, op->new_value);
}

fk_status fk_check_changes(const fk_sent_component *component, fk_recycler *memory, fk_bytes old,
                           fk_bytes block, fk_findings *found) {
    const fk_codec *codec = component->codec;
    const unsigned traits = codec->key.step->traits | codec->value.step->traits;
    checker c = {component, traits & FK_HAS_ENTITIES,
                 traits & MAY_NOT_FIT || fk_type_holds_any(codec->type), found, FK_OK};
    *found = (fk_findings){.differs = !old.data};
    if (old.data) {
        const fk_status status =
            fk_visit_ops(codec, old, block, fk_recycler_allocator(memory), check_op, &c);
        return status == FK_OK ? c.status : status;
    }
    fk_entry_span span = fk_entry_span_of(codec->type, block.data);
    do {
        for (fk_scan scan = {.span = &span}; fk_scan_next(&scan);)
            if (!check_entry(&c, scan.at.key, scan.at.value)) return c.status;
    } while (fk_entry_span_wrap(&span));
    return c.status;
}
