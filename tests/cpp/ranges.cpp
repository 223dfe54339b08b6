// Range-for over every kind of container, and the owner.
extern "C" {
#include "support/hosts.h"
#include "support/samples.h"
}

#include "support/family.h"

#include <firkin/owned.hpp>

#include <utility>

template <class T>
static fk_owned<T> sample(fk_kind kind) {
    return fk_owned<T>(T{make_sample(kind, fk_heap(), 40)});
}

// Compares each entry with the erased walk's, which shares no code with the range.
class follower {
public:
    explicit follower(const fk_container &container)
        : walk(fk_block_walk(container.type, fk_container_bytes(&container))) {}

    template <class Key>
    void follow_key(const Key &key) {
        assert_true(fk_walk_next(&walk));
        assert_memory_equal(&key, walk.key, sizeof key);
    }

    template <class Value>
    void follow_value(const Value &value) const {
        assert_ptr_equal(&value, walk.value);
    }

    void follow_end() { assert_false(fk_walk_next(&walk)); }

    fk_walk walk;
};

template <class Reference>
constexpr bool is_writable = !std::is_const_v<std::remove_reference_t<Reference>>;

template <class T>
static void check_pairs(fk_kind kind) {
    fk_owned<T> container = sample<T>(kind);
    follower writing(container.get()->base), reading = writing;
    for (auto [key, value] : *container.get()) {
        static_assert(is_writable<decltype(value)>);
        writing.follow_key(key);
        writing.follow_value(value);
    }
    for (auto [key, value] : std::as_const(container)) {
        static_assert(!is_writable<decltype(value)>);
        reading.follow_key(key);
        reading.follow_value(value);
    }
    follower binding(container.get()->base);
    for (auto &[key, value] : container) {
        static_assert(is_writable<decltype(value)>);
        binding.follow_key(key);
        binding.follow_value(value);
    }
    writing.follow_end();
    reading.follow_end();
    binding.follow_end();
}

TEST(maps_pools_and_slot_maps_give_a_key_and_a_reference_to_the_value) {
    check_pairs<int_map>(FK_KIND_MAP);
    check_pairs<int_order>(FK_KIND_ORDERED_MAP);
    check_pairs<int_multi>(FK_KIND_MULTIMAP);
    check_pairs<int_perfect>(FK_KIND_PERFECT_MAP);
    check_pairs<int_slots>(FK_KIND_SLOT_MAP);
    check_pairs<int_pool>(FK_KIND_POOL);
    check_pairs<int_queue>(FK_KIND_PRIORITY_QUEUE);
    check_pairs<int_sorted>(FK_KIND_SORTED_MAP);
    check_pairs<int_by_text>(FK_KIND_TEXT_MAP);
}

template <class T>
static void check_elements(fk_kind kind) {
    fk_owned<T> container = sample<T>(kind);
    follower model(container.get()->base);
    const bool is_set =
        kind == FK_KIND_SET || kind == FK_KIND_ORDERED_SET || kind == FK_KIND_SORTED_SET;
    for (auto &element : container) {
        assert_true(fk_walk_next(&model.walk));
        assert_ptr_equal(&element, is_set ? model.walk.key : model.walk.value);
        assert_int_equal(is_writable<decltype(element)>, !is_set);
    }
    model.follow_end();
    static_assert(!is_writable<decltype(*std::as_const(container).begin())>);
}

TEST(arrays_strings_and_sets_give_their_elements) {
    check_elements<ints>(FK_KIND_ARRAY);
    check_elements<fk_string>(FK_KIND_STRING);
    check_elements<word_set>(FK_KIND_SET);
    check_elements<byte_order>(FK_KIND_ORDERED_SET);
    check_elements<word_sorted>(FK_KIND_SORTED_SET);
    check_elements<int_deque>(FK_KIND_DEQUE);
}

TEST(a_bit_set_gives_its_bits_and_a_sorted_range_its_entries) {
    size_t total = 0;
    const auto bits = sample<fk_bit_set>(FK_KIND_BIT_SET);
    for (size_t bit : bits) total += fk_bit_set_contains(bits.get(), bit);
    assert_int_equal(total, fk_bit_set_count(bits.get()));
    assert_true(total > 0);

    const auto map = sample<int_sorted>(FK_KIND_SORTED_MAP);
    total = 0;
    for (auto [key, value] : int_sorted_reverse_range(map.get(), 1, 3))
        total = 10 * total + size_t{key} * value;
    assert_int_equal(total, 1262);
}

TEST(an_interner_and_an_any_map_give_views) {
    const auto names = sample<fk_interner>(FK_KIND_INTERNER);
    const auto values = sample<fk_any_map>(FK_KIND_ANY_MAP);
    size_t count = 0;
    for (auto [id, text] : names) count += fk_interner_find(names.get(), text) == id;
    for (auto [key, any] : values) count += fk_any_map_find(values.get(), key).data == any.data;
    assert_int_equal(count, 40 + fk_any_map_count(values.get()));
}

TEST(an_iterator_is_a_range_and_a_column_map_gives_its_columns) {
    const auto board = sample<players>(FK_KIND_COLUMN_MAP);
    size_t count = 0;
    int32_t last = INT32_MAX;
    for (auto [key, value, columns] : players_descending_score(board.get())) {
        assert_true(value == key);
        assert_true(columns.score == (int32_t)key % 7);
        assert_true(columns.score <= last);
        last = columns.score;
        count++;
    }
    assert_int_equal(count, players_count(board.get()));
    for (auto entry : players_find_team(board.get(), 200)) fail_msg("%u has no team", entry.key);
}

static_assert(!std::is_copy_constructible_v<fk_owned<int_map>>);
static_assert(!std::is_copy_assignable_v<fk_owned<int_map>>);
static_assert(!std::is_constructible_v<int_map, fk_owned<int_map> &>);
static_assert(!std::is_constructible_v<fk_owned<int_map>, int_map &>);
static_assert(std::is_nothrow_move_constructible_v<fk_owned<int_map>>);
static_assert(sizeof(fk_owned<int_map>) == sizeof(fk_container));

TEST(an_owner_frees_its_container_once) {
    strict_host host{};
    int_map released;
    {
        fk_owned<int_map> first, second, empty;
        assert_ok(int_map_init(first.get(), strict_allocator(&host), 10));
        assert_ok(int_map_init(second.get(), strict_allocator(&host), 0));
        second = std::move(first);
        fk_owned<int_map> &same = second;
        second = std::move(same);
        assert_true(host.live_blocks == 1);
        assert_true(int_map_capacity(second.get()) == 10);
        fk_owned<int_map> third(std::move(second));
        assert_true(static_cast<bool>(third));
        assert_false(static_cast<bool>(empty));
        assert_ok(int_map_clone(empty.get(), strict_allocator(&host), third.get()));
        released = third.release();
        assert_int_equal(host.live_blocks, 2);
    }
    assert_int_equal(host.live_blocks, 1);
    fk_owned<int_map>(int_map_move(&released)).reset();
    assert_int_equal(host.live_blocks, 0);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_pools_and_slot_maps_give_a_key_and_a_reference_to_the_value),
        cmocka_unit_test(arrays_strings_and_sets_give_their_elements),
        cmocka_unit_test(a_bit_set_gives_its_bits_and_a_sorted_range_its_entries),
        cmocka_unit_test(an_interner_and_an_any_map_give_views),
        cmocka_unit_test(an_iterator_is_a_range_and_a_column_map_gives_its_columns),
        cmocka_unit_test(an_owner_frees_its_container_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
