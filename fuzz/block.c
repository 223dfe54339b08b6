// Every container's `open`. An input is a subject's number, a choice of uses, and a block.
#include "onward.h"
#include "subjects.h"
#include "support/verbs.h"
#include "target.h"

enum { USE_VERBS, USE_CODEC, USE_IN_A_WORLD, USE_COUNT, STAYS_IN_PLACE = 0x80 };
static const subject *current;

void set_up_target(void) {
    set_up_subjects();
}

void make_seeds(void (*keep)(fk_bytes)) {
    for (size_t number = 0; number < count_subjects(); number++)
        for (size_t i = 0; i < STATE_COUNT; i++)
            keep_numbered(keep, number | ((number + i) % USE_COUNT | i % 2 * STAYS_IN_PLACE) << 8,
                          fk_container_bytes(&subject_at(number)->states[i]));
}

static fk_world *new_world(void) {
    fk_world *world = NULL;
    assert_ok(
        fk_world_create(&world, &(fk_world_options){1 << 18, fk_heap(), .max_components = 1}));
    const size_t listed =
        current->type->kind == FK_KIND_ANY_MAP ? current->options.schema_count : 0;
    registered(world,
               (fk_component_options){"it", .type = current->type, .send = FK_SEND_ALL,
                                      .schemas = current->options.schemas, .schema_count = listed});
    return world;
}

static void change_view(fk_world *world) {
    fk_container view;
    assert_ok(fk_container_on(&view, current->type, world, fk_singleton(), (fk_component){1}));
    if (current->is_stamped)
        use_stamped_verbs(&view);
    else
        use_erased_verbs(&view, &current->states[1]);
}

static void use_in_a_world(const fk_container *container) {
    fk_world *world = new_world();
    assert_ok(fk_world_add_clone(world, fk_singleton(), (fk_component){1}, container));
    save_world(world);
    serve_world(world, new_world(), change_view);
    fk_world_free(world);
}

bool try_input(fk_bytes input) {
    current = subject_at(take_number(&input, 1));
    const uint32_t choice = take_number(&input, 1), use = choice % STAYS_IN_PLACE % USE_COUNT;
    // From the heap, so that the sanitizer knows just where it ends.
    void *block = fk_allocate(fk_heap(), input.size + !input.size, 16);
    fk_container opened;
    assert_non_null(block);
    memcpy(block, input.data, input.size);
    const bool is_accepted =
        fk_container_open(&opened, current->type, fk_no_allocator(), block, input.size) == FK_OK;
    if (is_accepted) {
        use_reading_verbs(&opened);
        fk_container own = choice & STAYS_IN_PLACE ? opened : clone_of(&opened);
        if (use == USE_VERBS && current->is_stamped) use_stamped_verbs(&own);
        if (use == USE_VERBS) use_erased_verbs(&own, &current->states[2]);
        if (use == USE_CODEC) use_codec(&own, &current->states[1], &current->options);
        if (use == USE_IN_A_WORLD) use_in_a_world(&own);
        fk_container_free(&own);
    }
    fk_deallocate(fk_heap(), block, input.size + !input.size, 16);
    return is_accepted;
}
