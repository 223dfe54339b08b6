// The typed verbs of a struct on entities. world.h describes them.
#ifndef FK_DETAIL_COMPONENT_MACROS_H
#define FK_DETAIL_COMPONENT_MACROS_H

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.

// `read` is `T` or `const T`, and `tracked` is FK_TRACKED_KEY if they take tracked ones too.
#define FK_COMPONENT_VERBS(T, read, tracked)                                                       \
    FK_INLINE FK_UNUSED uint64_t fk_key_for_##T(const fk_world *fk_w, fk_component fk_c) {         \
        const uint64_t fk_k = FK_STRUCT_KEY(T, T##_schema) | (tracked);                            \
        FK_ASSERT_HOLDS(fk_w, fk_c, fk_k);                                                         \
        return fk_k;                                                                               \
    }                                                                                              \
    FK_INLINE FK_UNUSED bool fk_holds_##T(const fk_world *fk_w, fk_component fk_c) {               \
        return fk_key_takes(fk_key_for_##T(fk_w, fk_c), fk_key_of(fk_w, fk_c));                    \
    }                                                                                              \
    FK_LOOP_VERB fk_status T##_add_to(fk_world *fk_w, fk_entity fk_e, fk_component fk_c,           \
                                      T fk_value) {                                                \
        if (FK_UNLIKELY(!fk_holds_##T(fk_w, fk_c)))                                                \
            return fk_world_describe(fk_w, fk_c) ? FK_MISMATCH : FK_INVALID;                       \
        void *fk_made = fk_storage_push(fk_w, fk_e, fk_c, sizeof(T), FK_ALIGNOF(T));               \
        if (FK_UNLIKELY(!fk_made)) {                                                               \
            const T fk_copy = fk_value; /* So that the value can stay in registers. */             \
            return fk_world_add(fk_w, fk_e, fk_c, &fk_copy);                                       \
        }                                                                                          \
        memcpy(fk_made, &fk_value, sizeof(T));                                                     \
        return FK_OK;                                                                              \
    }                                                                                              \
    FK_VERB fk_status T##_add_later(fk_commands *fk_q, fk_entity fk_e, fk_component fk_c,          \
                                    T fk_value) {                                                  \
        const fk_world *fk_w = fk_world_of_commands(fk_q);                                         \
        if (fk_holds_##T(fk_w, fk_c)) return fk_commands_add(fk_q, fk_e, fk_c, &fk_value);         \
        return fk_world_describe(fk_w, fk_c) ? FK_MISMATCH : FK_INVALID;                           \
    }                                                                                              \
    FK_LOOP_VERB read *T##_on(const fk_world *fk_w, fk_entity fk_e, fk_component fk_c) {           \
        return (read *)fk_storage_get(fk_w, fk_e, fk_c, fk_key_for_##T(fk_w, fk_c), sizeof(T),     \
                                      FK_ALIGNOF(T));                                              \
    }                                                                                              \
    FK_VERB const T *T##_on_destroyed(const fk_destroyed *fk_d, fk_component fk_c) {               \
        if (!fk_d || !fk_holds_##T(fk_world_of_destroyed(fk_d), fk_c)) return NULL;                \
        return (const T *)fk_destroyed_get(fk_d, fk_c);                                            \
    }                                                                                              \
    FK_VERB read *T##_data(const fk_world *fk_w, fk_component fk_c) {                              \
        return fk_holds_##T(fk_w, fk_c) ? (read *)fk_world_data(fk_w, fk_c) : NULL;                \
    }                                                                                              \
    FK_INLINE FK_UNUSED read *T##_in(const fk_query *fk_q, fk_component fk_c) {                    \
        return (read *)fk_query_get_typed(fk_q, fk_c, fk_key_for_##T(fk_q->world, fk_c),           \
                                          sizeof(T));                                              \
    }                                                                                              \
    FK_INLINE FK_UNUSED read *T##_array(const fk_batch *fk_b, fk_component fk_c) {                 \
        return (read *)fk_batch_array_typed(fk_b, fk_c, fk_key_for_##T(fk_b->world, fk_c),         \
                                            sizeof(T));                                            \
    }                                                                                              \
    FK_STATIC_ASSERT(FK_IS_PLAIN_DATA(T), "a component must be trivially copyable")

#define FK_TRACKED_COMPONENT_VERBS(T)                                                              \
    FK_COMPONENT_VERBS(T, const T, FK_TRACKED_KEY);                                                \
    FK_LOOP_VERB T *T##_edit(fk_world *fk_w, fk_entity fk_e, fk_component fk_c) {                  \
        return (T *)fk_mark_edit(fk_w, T##_on(fk_w, fk_e, fk_c), sizeof(T));                       \
    }                                                                                              \
    FK_INLINE FK_UNUSED T *T##_edit_array(const fk_batch *fk_b, fk_component fk_c) {               \
        return (T *)fk_mark_edit(fk_b->world, T##_array(fk_b, fk_c), fk_b->count * sizeof(T));     \
    }                                                                                              \
    FK_STATIC_ASSERT(true, "a semicolon follows")

// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#endif
