// What holds for every kind of container, on seeded random states.
#include "containers/kind.h"
#include "support/hosts.h"
#include "support/states.h"
#include "support/wire.h"

#include <firkin/hash.h>

static void send_whole(setup *s, fk_container *receiver, const fk_container *sent) {
    assert_ok(receive(fk_decode, receiver, payload_of(sent, &s->options), fk_heap(), &s->options));
}

static void assert_received(setup *s, const fk_container *received, const fk_container *sent) {
    assert_true(is_received_state(received, sent));
    assert_int_equal(checksum_of(received, &s->options), checksum_of(sent, &s->options));
    assert_string_equal(difference_of(received, sent, &s->options), "");
    assert_int_equal(delta_of(received, sent, &s->options).size, 0);
}

TEST(decoding_a_payload_gives_the_state_as_quantized) {
    setup s;
    for (uint64_t seed = 0; seed < 12; seed++) FOR_EACH_SETUP(&s, seed) {
            fk_container sent = random_state(&s, roll(&s.rng, 4) ? roll(&s.rng, 300) : 0);
            fk_container received = random_state(&s, roll(&s.rng, 300));
            send_whole(&s, &received, &sent);
            assert_received(&s, &received, &sent);
            fk_container_free(&sent);
            fk_container_free(&received);
        }
}

typedef struct tally {
    const setup *setup;
    uint64_t sum;
    size_t count;
} tally;

static uint64_t digest_value(const setup *s, const void *value) {
    const fk_field *field = &s->type.value;
    if (!value || field->size == 0) return value != NULL;
    if (field->kind == FK_DATA_ANY) return ((const fk_any *)value)->size;
    if (field->kind == FK_DATA_TEXT_VIEW) return strlen(((const fk_text *)value)->data);
    if (s->has_mages) return (uint64_t)((const mage *)value)->favourite;
    if (field->size < sizeof(hero) && field->schema) field = field->schema->fields;
    return field->size >= sizeof(hero) ? ((const hero *)value)->gold : fk_load(value, field->size);
}

static bool add_to_tally(void *context, const fk_op *op) {
    tally *t = context;
    const fk_type *type = &t->setup->type;
    uint64_t digest = fk_hash_u64((uint64_t)op->place << 32 | op->ordinal, op->kind);
    if (type->key.kind == FK_DATA_TEXT_VIEW)
        digest +=
            fk_hash_bytes(((const fk_text *)op->key)->data, ((const fk_text *)op->key)->size, 0);
    else if (op->key)
        digest += fk_load(op->key, type->kind == FK_KIND_SLOT_MAP ? 8 : 4);
    digest = fk_hash_u64(digest_value(t->setup, op->old_value), digest);
    t->sum += fk_hash_u64(digest_value(t->setup, op->new_value), digest);
    t->count++;
    return true;
}

static bool names_two_things(const char *line) {
    const char *first = strstr(line, ": "), *second = strstr(line, " != ");
    if (!first || !second) return false;
    size_t size = (size_t)(second - first - 2);
    return strlen(second + 4) != size || memcmp(first + 2, second + 4, size) != 0;
}

// Also checks that the receiver is told the very ops that the sender found.
static void send_delta(setup *s, fk_container *receiver, const fk_container *from,
                       const fk_container *to) {
    tally found = {.setup = s}, told = {.setup = s};
    assert_ok(fk_diff(&s->type, fk_container_bytes(from), fk_container_bytes(to), fk_heap(),
                      add_to_tally, &found, &s->options));
    bool is_same = is_received_state(receiver, to);
    assert_int_equal(checksum_of(from, &s->options) == checksum_of(to, &s->options),
                     found.count == 0);
    assert_int_equal(names_two_things(difference_of(from, to, &s->options)), found.count != 0);
    // Which of the free slots are fresh is beyond what the model can see.
    if (s->type.kind < FK_KIND_SLOT_MAP || !is_same) assert_int_equal(found.count == 0, is_same);

    fk_codec_options options = s->options;
    options.report = roll(&s->rng, 3) ? add_to_tally : NULL;
    options.context = &told;
    fk_bytes delta = delta_of(from, to, &options);
    assert_int_equal(delta.size == 0, found.count == 0);
    assert_ok(receive(fk_apply_delta, receiver, delta, fk_heap(), &options));
    if (options.report) {
        assert_int_equal(told.count, found.count);
        assert_int_equal(told.sum, found.sum);
    }
    assert_received(s, receiver, to);
}

static void follow_edits(setup *s, fk_container *receiver, size_t ticks) {
    fk_container sent = random_state(s, roll(&s->rng, 150));
    send_whole(s, receiver, &sent);
    for (size_t tick = 0; tick < ticks; tick++) {
        fk_container before = clone_of(&sent);
        edit_state(s, &sent, roll(&s->rng, roll(&s->rng, 4) ? 4 : 40));
        send_delta(s, receiver, &before, &sent);
        if (roll(&s->rng, 5) == 0) {
            send_delta(s, receiver, &sent, &before);
            send_delta(s, receiver, &before, &sent);
        }
        fk_container_free(&before);
    }
    fk_container_free(&sent);
}

TEST(deltas_keep_a_receiver_in_step_forwards_and_backwards) {
    setup s;
    for (uint64_t seed = 0; seed < 4; seed++) FOR_EACH_SETUP(&s, seed) {
            fk_container receiver = random_state(&s, 10);
            follow_edits(&s, &receiver, 25);
            fk_container_free(&receiver);
        }
}

TEST(a_delta_joins_any_two_states) {
    setup s;
    for (uint64_t seed = 0; seed < 20; seed++) FOR_EACH_SETUP(&s, seed) {
            fk_container a = random_state(&s, roll(&s.rng, 60)),
                         b = random_state(&s, roll(&s.rng, 60));
            fk_container receiver = random_state(&s, 0);
            send_whole(&s, &receiver, &a);
            send_delta(&s, &receiver, &a, &b);
            fk_container_free(&a);
            fk_container_free(&b);
            fk_container_free(&receiver);
        }
}

TEST(a_hosts_single_buffer_receives) {
    setup s;
    FOR_EACH_SETUP(&s, 2) {
        strict_host host = {.is_single = true};
        fk_container receiver = empty_state(&s, strict_allocator(&host), NULL);
        follow_edits(&s, &receiver, 8);
        fk_container_free(&receiver);
        assert_int_equal(host.live_blocks, 0);
    }
}

static fk_options room_for(const fk_container *a, const fk_container *b) {
    fk_options options = {.capacity = 1, .fixed = true, .byte_capacity = 1};
    for (int i = 0; i < 2; i++) {
        fk_container tight = clone_of(i ? a : b);
        const bool has_slots = fk_ops_of(tight.type)->family == FK_FAMILY_SLOTS;
        size_t count = has_slots ? tight.block->slot_counts.end : tight.block->count;
        options.capacity = fk_max_size(options.capacity, count);
        assert_ok(fk_container_shrink(&tight));
        if (tight.type->keying == FK_KEYING_SPAN)
            options.byte_capacity = fk_max_size(options.byte_capacity, tight.block->byte_capacity);
        fk_container_free(&tight);
    }
    return options;
}

TEST(a_fixed_container_receives_what_just_fits_and_no_more) {
    setup s;
    for (uint64_t seed = 0; seed < 6; seed++) FOR_EACH_SETUP(&s, seed) {
            if (s.type.kind == FK_KIND_PERFECT_MAP) continue;
            fk_container a = random_state(&s, 60), b = clone_of(&a);
            edit_state(&s, &b, 20);
            fk_options options = room_for(&a, &b);
            fk_container receiver = empty_state(&s, fk_heap(), &options);
            const fk_bytes block = fk_container_bytes(&receiver);
            send_whole(&s, &receiver, &a);
            send_delta(&s, &receiver, &a, &b);
            assert_ptr_equal(block.data, receiver.block);
            assert_int_equal(block.size, fk_container_bytes(&receiver).size);
            fk_container_free(&receiver);

            options = room_for(&a, &a);
            if (--options.capacity > 0) {
                receiver = empty_state(&s, fk_heap(), &options);
                fk_bytes payload = payload_of(&a, &s.options);
                assert_int_equal(receive(fk_decode, &receiver, payload, fk_heap(), &s.options),
                                 FK_FULL);
                fk_bytes delta = delta_of(&receiver, &a, &s.options);
                assert_int_equal(receive(fk_apply_delta, &receiver, delta, fk_heap(), &s.options),
                                 FK_FULL);
                fk_container_free(&receiver);
            }
            fk_container_free(&a);
            fk_container_free(&b);
        }
}

TEST(lack_of_memory_at_any_point_changes_nothing) {
    setup s;
    for (int is_delta = 0; is_delta < 2; is_delta++) FOR_EACH_SETUP(&s, 4) {
            strict_host host = {0};
            fk_container a = random_state(&s, 10), b = random_state(&s, 150);
            fk_container receiver =
                empty_state(&s, strict_allocator(&host), &(fk_options){.capacity = 1});
            send_whole(&s, &receiver, &a);
            fk_bytes input = is_delta ? delta_of(&a, &b, &s.options) : payload_of(&b, &s.options);
            fk_status status = FK_NO_MEMORY;
            for (size_t ration = 0; status == FK_NO_MEMORY; ration++) {
                host.is_rationed = true;
                host.ration = ration;
                status = receive(is_delta ? fk_apply_delta : fk_decode, &receiver, input,
                                 strict_allocator(&host), &s.options);
                assert_int_equal(host.live_blocks, 1);
            }
            assert_ok(status);
            assert_received(&s, &receiver, &b);
            fk_container_free(&a);
            fk_container_free(&b);
            fk_container_free(&receiver);
        }
}

// Whatever is accepted is a state that can be sent on.
static void try_damaged(setup *s, reading call, const fk_container *base, fk_bytes input) {
    unsigned char *bytes = copy_of(input);
    for (uint32_t round = 0; round < 120; round++) {
        fk_container target = clone_of(base);
        size_t size = 1 + roll(&s->rng, input.size - 1);
        if (call == fk_decode && size >= 12) fk_store(bytes + 8, size, 4);
        assert_int_equal(receive(call, &target, (fk_bytes){bytes, size}, fk_heap(), &s->options),
                         FK_CORRUPT);
        memcpy(bytes, input.data, input.size);
        for (uint32_t edits = 1 + roll(&s->rng, 2); edits > 0; edits--) {
            unsigned char *byte = &bytes[roll(&s->rng, input.size)];
            *byte = (unsigned char)(round % 2 ? roll(&s->rng, 256)
                                              : *byte + roll(&s->rng, 3) * 8 - 8 + round / 2 % 2);
        }
        fk_status status =
            receive(call, &target, (fk_bytes){bytes, input.size}, fk_heap(), &s->options);
        if (status == FK_OK) {
            fk_container next = clone_of(base);
            send_whole(s, &next, &target);
            assert_int_equal(checksum_of(&next, &s->options), checksum_of(&target, &s->options));
            fk_container_free(&next);
        } else {
            assert_true(status == FK_CORRUPT || status == FK_MISMATCH || status == FK_TOO_LARGE);
        }
        memcpy(bytes, input.data, input.size);
        fk_container_free(&target);
    }
    free_copy(bytes);
}

TEST(damaged_bytes_are_refused_or_leave_a_sound_state) {
    setup s;
    for (uint64_t seed = 1; seed < 8; seed += 2) FOR_EACH_SETUP(&s, seed) {
            fk_container a = random_state(&s, 14), b = clone_of(&a);
            while (delta_of(&a, &b, &s.options).size == 0) edit_state(&s, &b, 6);
            for (int is_delta = 0; is_delta < 2; is_delta++) {
                fk_bytes input =
                    is_delta ? delta_of(&a, &b, &s.options) : payload_of(&b, &s.options);
                input.data = copy_of(input);
                try_damaged(&s, is_delta ? fk_apply_delta : fk_decode, &a, input);
                free_copy(input.data);
            }
            fk_container_free(&a);
            fk_container_free(&b);
        }
}

TEST(an_unchecked_delta_on_another_base_is_refused_or_leaves_a_sound_state) {
    setup s;
    size_t refusals = 0;
    for (uint64_t seed = 1; seed < 60; seed += 2) FOR_EACH_SETUP(&s, seed) {
            fk_container a = random_state(&s, 12), b = clone_of(&a), other = clone_of(&a);
            edit_state(&s, &b, 3);
            edit_state(&s, &other, 2);
            s.options.skips_state_check = true;
            fk_bytes delta = delta_of(&a, &b, &s.options);
            bool has_same_count = a.block->count == other.block->count;
            fk_status status = receive(fk_apply_delta, &other, delta, fk_heap(), &s.options);
            assert_true(status == FK_OK || status == FK_MISMATCH || status == FK_CORRUPT);
            if (delta.size && !has_same_count) assert_int_equal(status, FK_MISMATCH);
            refusals += has_same_count && status != FK_OK;
            fk_container_free(&a);
            fk_container_free(&b);
            fk_container_free(&other);
        }
    assert_true(refusals > 0);
}

TEST(with_an_arena_for_scratch_a_steady_state_takes_nothing_from_the_heap) {
    static unsigned char room[1 << 20], out[1 << 16];
    fk_arena arena;
    fk_arena_init_buffer(&arena, room, sizeof room);
    fk_allocator scratch = fk_arena_allocator(&arena);
    setup s;
    FOR_EACH_SETUP(&s, 2) {
        // A perfect map's block is always just its size.
        if (s.type.kind == FK_KIND_PERFECT_MAP) continue;
        strict_host host = {0};
        fk_container a = random_state(&s, 100), b = clone_of(&a);
        edit_state(&s, &b, 30);
        fk_container receiver = empty_state(&s, strict_allocator(&host), NULL);
        for (int round = 0; round < 3; round++) {
            size_t requests = host.requests, size;
            fk_bytes from = fk_container_bytes(&a), to = fk_container_bytes(&b);
            assert_ok(fk_encode(&s.type, from, out, sizeof out, &size, &s.options));
            assert_ok(fk_decode(&receiver, (fk_bytes){out, size}, scratch, &s.options));
            assert_ok(
                fk_encode_delta(&s.type, from, to, scratch, out, sizeof out, &size, &s.options));
            assert_ok(fk_apply_delta(&receiver, (fk_bytes){out, size}, scratch, &s.options));
            assert_true(round == 0 || host.requests == requests);
            assert_true(fk_arena_used(&arena) < 16);
        }
        fk_container_free(&a);
        fk_container_free(&b);
        fk_container_free(&receiver);
    }
    fk_arena_free(&arena);
}

TEST(a_delta_applies_once_and_only_to_the_state_that_it_starts_from) {
    setup s;
    for (uint64_t seed = 0; seed < 40; seed++) FOR_EACH_SETUP(&s, seed) {
            fk_container a = random_state(&s, 12), b = clone_of(&a), other = clone_of(&a);
            while (delta_of(&a, &b, &s.options).size == 0) edit_state(&s, &b, 1);
            while (delta_of(&a, &other, &s.options).size == 0) edit_state(&s, &other, 1);
            s.options.as_quantized = seed % 4 < 2;
            const fk_bytes delta = delta_of(&a, &b, &s.options);
            assert_int_equal(receive(fk_apply_delta, &other, delta, fk_heap(), &s.options),
                             FK_MISMATCH);
            assert_ok(receive(fk_apply_delta, &a, delta, fk_heap(), &s.options));
            assert_int_equal(receive(fk_apply_delta, &a, delta, fk_heap(), &s.options),
                             FK_MISMATCH);
            fk_container_free(&a);
            fk_container_free(&b);
            fk_container_free(&other);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decoding_a_payload_gives_the_state_as_quantized),
        cmocka_unit_test(deltas_keep_a_receiver_in_step_forwards_and_backwards),
        cmocka_unit_test(a_delta_joins_any_two_states),
        cmocka_unit_test(a_hosts_single_buffer_receives),
        cmocka_unit_test(a_fixed_container_receives_what_just_fits_and_no_more),
        cmocka_unit_test(lack_of_memory_at_any_point_changes_nothing),
        cmocka_unit_test(damaged_bytes_are_refused_or_leave_a_sound_state),
        cmocka_unit_test(an_unchecked_delta_on_another_base_is_refused_or_leaves_a_sound_state),
        cmocka_unit_test(with_an_arena_for_scratch_a_steady_state_takes_nothing_from_the_heap),
        cmocka_unit_test(a_delta_applies_once_and_only_to_the_state_that_it_starts_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
