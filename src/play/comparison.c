// Compares a predicted entity with the server's, and makes it that.
#include "play/predictor.h"

#include "world/family.h"
#include "world/lists.h"
#include "world/pairing.h"

#include <inttypes.h>

// A client does not know its team, so it goes by what it has got.
bool fk_is_expected(const fk_play *play, const fk_played_component *component, uint32_t owner,
                    bool has_parent) {
    if (!component->sent || (has_parent && component->sent->options->roots_only)) return false;
    const fk_send send = component->sent->options->send;
    const bool is_own = owner != FK_NO_OWNER && owner == play->client->owner;
    return send == FK_SEND_ALL || is_own == (send != FK_SEND_OTHERS);
}

void fk_note_received(const fk_play *play, fk_predicted *one) {
    const fk_played_components *all = fk_components_of(play);
    for (uint32_t index = 1; index < all->count; index++)
        one->was_received[index] |=
            all->items[index].sent &&
            fk_world_has(play->client->world, one->id, (fk_component){index});
}

// Whether it means something that the server's entity lacks the component.
static bool is_expected_of(const fk_play *play, const fk_played_component *component,
                           const fk_predicted *one) {
    const fk_client *client = play->client;
    return one->was_received[component->sent->id.index] ||
           fk_is_expected(play, component, fk_world_owner(client->world, one->id),
                          fk_client_parent(client, one->id).bits != 0);
}

static bool stop_at_op(void *differs, const fk_op *op) {
    (void)op;
    *(bool *)differs = true;
    return false;
}

typedef struct id_matcher {
    const fk_play *play;
    const unsigned char *copy, *actual;
} id_matcher;

// The server's id for a spawn may come before its entity does.
static bool take_servers_id(void *context, const fk_step *step, unsigned char *id) {
    const id_matcher *m = context;
    const fk_entity actual = {fk_load(m->actual + (id - m->copy), step->size)};
    if (actual.bits && !fk_world_is_alive(m->play->world, actual) &&
        fk_spawn_with_id(m->play, fk_load(id, step->size)))
        fk_store(id, actual.bits, step->size);
    return true;
}

static bool are_structs_alike(const fk_play *play, const fk_step *step, const void *predicted,
                              const void *actual) {
    if (fk_elements_same(step, predicted, actual)) return true;
    unsigned char *copy =
        step->traits & FK_HAS_ENTITIES ? fk_recycler_take(&play->client->memory, step->size) : NULL;
    if (!copy) return false;
    (void)fk_visit_elements(step, memcpy(copy, predicted, step->size), FK_HAS_ENTITIES,
                            take_servers_id, &(id_matcher){play, copy, actual});
    const bool is_alike = fk_elements_same(step, copy, actual);
    fk_recycle(&play->client->memory, copy);
    return is_alike;
}

static bool are_alike(const fk_play *play, const fk_played_component *component, fk_bytes predicted,
                      fk_bytes actual) {
    if (!predicted.data || !actual.data) return predicted.data == actual.data;
    if (predicted.size == actual.size && memcmp(predicted.data, actual.data, actual.size) == 0)
        return true;
    if (component->steps)
        return are_structs_alike(play, component->steps, predicted.data, actual.data);
    bool differs = false;
    return fk_diff(component->sent->options->type, predicted, actual,
                   fk_recycler_allocator(&play->client->memory), stop_at_op, &differs,
                   &component->sent->sending) == FK_OK &&
           !differs;
}

// The predicted world has a parent only if that is predicted too.
static fk_entity predicted_parent(const fk_play *play, fk_entity entity) {
    const fk_entity parent = fk_client_parent(play->client, entity);
    return fk_world_is_alive(play->world, parent) ? parent : (fk_entity){0};
}

// Returns the component that differs, or NULL.
static const fk_played_component *first_difference(const fk_play *play,
                                                   const fk_entity_snapshot *predicted,
                                                   const fk_predicted *one) {
    const fk_entity entity = one->id;
    const fk_played_components *all = fk_components_of(play);
    for (const fk_played_component *component = all->items; component < all->items + all->count;
         component++) {
        if (!component->sent) continue;
        const fk_bytes actual =
            fk_component_bytes(play->client->world, entity, component->sent->id);
        if ((actual.data || is_expected_of(play, component, one)) &&
            !are_alike(play, component, fk_snapshot_value(predicted, component->sent->id.index),
                       actual))
            return component;
    }
    return NULL;
}

static void explain_component(const fk_play *play, fk_report *report,
                              const fk_entity_snapshot *predicted, fk_entity entity,
                              const fk_sent_component *sent) {
    const fk_world *world = play->client->world;
    const fk_allocator scratch = fk_recycler_allocator(&play->client->memory);
    fk_workspace memory;
    fk_pairing pairing;
    fk_workspace_begin(&memory, scratch, UINT64_MAX);
    fk_pairing_init(&pairing, sent->options, sent->options, &memory, report);
    pairing.options.as_quantized = true;
    report->lists[0] = fk_snapshot_value(predicted, world->registry->lists).data;
    report->lists[1] = fk_store_of(world, entity);
    fk_print(&report->printer, ".");
    fk_pairing_report(&pairing, fk_snapshot_value(predicted, sent->id.index).data,
                      fk_component_bytes(world, entity, sent->id).data, scratch, report);
    (void)fk_workspace_end(&memory, FK_OK);
}

static void explain(fk_play *play, const fk_entity_snapshot *predicted, const fk_predicted *one,
                    bool is_there) {
    const fk_entity entity = one->id;
    const uint32_t owner = fk_world_owner(play->client->world, entity);
    const fk_played_component *component =
        predicted && is_there ? first_difference(play, predicted, one) : NULL;
    fk_string_clear(&play->correction);
    fk_report report = fk_report_to(&play->correction, false);
    fk_print_entity(&report.printer, entity);
    if (!predicted || !is_there) {
        fk_report_presence(&report, predicted != NULL);
    } else if (component) {
        explain_component(play, &report, predicted, entity, component->sent);
    } else if (predicted->owner != owner) {
        fk_printf(&report.printer, ".(owner): %" PRIu32 " != %" PRIu32, predicted->owner, owner);
        fk_report_end_line(&report);
    } else {
        fk_print(&report.printer, ".(parent): ");
        fk_print_entity(&report.printer, predicted->parent);
        fk_print(&report.printer, " != ");
        fk_print_entity(&report.printer, predicted_parent(play, entity));
        fk_report_end_line(&report);
    }
    (void)fk_report_finish(&report);
}

bool fk_agrees_with_server(fk_play *play, const fk_entity_snapshot *predicted,
                           const fk_predicted *one, bool explains) {
    const fk_entity entity = one->id;
    const bool is_there = fk_client_has(play, entity);
    const bool agrees = predicted && is_there
                            ? predicted->owner == fk_world_owner(play->client->world, entity) &&
                                  predicted->parent.bits == predicted_parent(play, entity).bits &&
                                  !first_difference(play, predicted, one)
                            : !predicted && !is_there;
    if (!agrees && explains) explain(play, predicted, one, is_there);
    return agrees;
}

// A struct that the entity has already keeps its unsent fields.
static fk_status apply_component(fk_play *play, fk_entity entity,
                                 const fk_played_component *component, const fk_state *state,
                                 bool is_expected) {
    const fk_client *client = play->client;
    const fk_sent_component *sent = component->sent;
    const fk_bytes actual = fk_component_bytes(client->world, entity, sent->id);
    const fk_piece *piece = fk_piece_in(state, (uint32_t)(sent - client->protocol.components));
    void *own = piece && component->steps ? fk_world_edit(play->world, entity, sent->id) : NULL;
    if (own)
        fk_image_show(&sent->shape, fk_piece_data(piece), own);
    else if (actual.data)
        return fk_put_component(play->world, entity, sent->id.index, actual);
    else if (is_expected)
        (void)fk_storage_remove(play->world, sent->id.index, entity);
    return FK_OK;
}

// `one` is NULL for an entity that is only copied.
static fk_status apply(fk_play *play, fk_entity entity, const fk_predicted *one) {
    const fk_client *client = play->client;
    const fk_played_components *all = fk_components_of(play);
    const fk_version *version = fk_client_version_of(client, entity);
    fk_status status = fk_revive_entity(play->world, entity);
    for (const fk_played_component *own = all->items;
         own < all->items + all->count && status == FK_OK; own++)
        if (own->sent)
            status = apply_component(play, entity, own, version ? version->state : NULL,
                                     !one || is_expected_of(play, own, one));
    (void)fk_world_set_owner(play->world, entity, fk_world_owner(client->world, entity));
    const fk_header *store = status == FK_OK && client->world->registry->lists
                                 ? fk_store_of(client->world, entity)
                                 : NULL;
    if (store) status = fk_complete_lists(play->world, entity, store);
    return status == FK_NOT_FOUND ? FK_OK : status;
}

fk_status fk_apply_server(fk_play *play, const fk_predicted *one) {
    return apply(play, one->id, one);
}

fk_status fk_copy_singleton(fk_play *play) {
    const bool is_due =
        !play->has_singleton &&
        !fk_is_predicted_by(&play->rules, play->client->world, fk_singleton(), FK_NO_OWNER);
    const fk_status status = is_due ? apply(play, fk_singleton(), NULL) : FK_OK;
    play->has_singleton = status == FK_OK;
    return status;
}

void fk_apply_servers_parent(const fk_play *play, fk_entity entity) {
    (void)fk_world_set_parent(play->world, entity, predicted_parent(play, entity));
}
