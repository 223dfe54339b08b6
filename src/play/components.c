#include "play/components.h"

#include "codec/ids.h"

static bool is_float(const fk_field *field) {
    return field->kind == FK_DATA_FLOAT;
}

// Every step is compiled, so that each has a place among the speeds.
static bool compile(fk_played_component *component, fk_recycler *memory) {
    component->whole = fk_field_of_schema(component->sent->options->schema);
    const uint64_t count = fk_step_count(&component->whole) + 1,
                   size = count * (sizeof(fk_step) + sizeof(fk_quantizer));
    component->steps = fk_recycler_take_zeroed(memory, size + count * sizeof(double));
    if (!component->steps) return false;
    component->top_speeds = (double *)(void *)((char *)component->steps + size);
    fk_step_room room = {component->steps, (fk_quantizer *)(void *)component->top_speeds};
    (void)fk_compile(&component->whole, 0, &room);
    component->has_floats = fk_find_field(&component->whole, is_float) != NULL;
    return true;
}

// A key or a column is indexed, so it cannot change in place.
static bool may_be_rounded(const fk_played_component *component) {
    if (component->steps) return component->steps->traits & FK_HAS_LEVELS;
    const fk_codec *codec = component->sent->codec;
    return codec && codec->value.step->traits & FK_HAS_LEVELS && !codec->ops->has_columns &&
           !(codec->key.step->traits & FK_HAS_LEVELS);
}

fk_status fk_played_components_init(fk_played_components *all, const fk_compiled_protocol *protocol,
                                    const fk_world *world) {
    fk_recycler *memory = protocol->memory;
    *all = (fk_played_components){
        protocol, fk_recycler_take_zeroed(memory, world->registry->count * sizeof *all->items), 0,
        false};
    if (!all->items) return memory->refusal;
    all->count = world->registry->count;
    for (const fk_sent_component *sent = protocol->components;
         sent < protocol->components + protocol->component_count; sent++) {
        if (sent->is_lists) continue;
        fk_played_component *own = &all->items[sent->id.index];
        own->sent = sent;
        if (sent->options->schema && !compile(own, memory)) return memory->refusal;
        own->is_rounded = may_be_rounded(own);
        all->have_levels |= own->is_rounded;
    }
    return FK_OK;
}

void fk_played_components_free(fk_played_components *all) {
    if (!all->items) return;
    for (uint32_t i = 0; i < all->count; i++)
        fk_recycle(all->protocol->memory, all->items[i].steps);
    fk_recycle(all->protocol->memory, all->items);
}

// One that is outside its range arrives exactly.
static bool round_if_in_range(void *context, const fk_step *step, unsigned char *element) {
    (void)context;
    const fk_level level = fk_level_of(step->quantizer, element);
    if (level.fits) (void)fk_store_level(step->quantizer, level.number, element);
    return true;
}

void fk_round_entity(const fk_played_components *all, fk_world *world, fk_entity entity) {
    for (const fk_played_component *own = all->items; own < all->items + all->count; own++) {
        if (!own->is_rounded) continue;
        const fk_bytes value = fk_edit_component_bytes(world, entity, own->sent->id);
        if (value.data && own->steps)
            (void)fk_visit_elements(own->steps, value.data, FK_HAS_LEVELS, round_if_in_range, NULL);
        else if (value.data)
            (void)fk_visit_block(own->sent->codec, value, FK_HAS_LEVELS, round_if_in_range, NULL);
    }
}
