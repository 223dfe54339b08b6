/// @file
/// `fk_interner`: gives each distinct text a 32-bit id, and keeps the text inside its block. Ids
/// count up from 1, so a zeroed id is null. Text may be empty, and may contain NULs.
///
/// Besides its capacity it has a byte capacity, of which a text takes its size and 1; `init` and
/// `reserve` allow 16 for each entry. Nothing is removed, except by `clear`. A text that it gave
/// out may be an argument.
///
/// These verbs come from verbs/, where `T` is `fk_interner`. Its own are defined below.
///
///     size_t    T_byte_count(c), T_byte_capacity(c)
///     fk_status T_reserve_bytes(c, byte_capacity)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
#ifndef FK_INTERNER_H
#define FK_INTERNER_H

#ifdef FK_NAME
#error "include <firkin/interner.h> before defining FK_NAME for another container"
#endif

#include <firkin/detail/span_core.h>
#include <firkin/detail/stamp.h>

static const fk_type fk_interner_descriptor = {
    FK_KIND_INTERNER,
    FK_KEYING_SPAN,
    FK_PLAIN_FIELD("key", FK_DATA_NONE, 0, 0, NULL),
    FK_PLAIN_FIELD("value", FK_DATA_TEXT_VIEW, 0, sizeof(fk_span), NULL),
    sizeof(fk_span),
    sizeof(uint32_t),
    0,
    NULL,
    NULL,
    NULL,
    fk_interner_kind,
    fk_general_keys};

enum { fk_interner_raw_misfits = 1 };

#define FK_NAME fk_interner
#define FK_STAMP_KIND FK_KIND_INTERNER
#define FK_STAMP_YIELDS fk_texts
#include <firkin/detail/stamp_handle.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/bytes.h>

/// Sets `*id` to that of `text`, adding the text if it is new. On failure `*id` is 0.
FK_VERB fk_status fk_interner_intern(fk_interner *self, fk_text text, uint32_t *id) {
    (void)fk_writable(&self->base);
    return fk_interner_place(&self->base, text, id);
}

/// The id of `text`, or 0. It adds nothing.
FK_VERB uint32_t fk_interner_find(const fk_interner *self, fk_text text) {
    return fk_interner_id(fk_interner_type(), fk_readable(&self->base), text);
}

FK_VERB bool fk_interner_contains(const fk_interner *self, fk_text text) {
    return fk_interner_find(self, text) != 0;
}

/// The text of `id`, which a NUL follows. Its `data` is NULL if there is no such id, and otherwise
/// lasts until either capacity changes.
FK_VERB fk_text fk_interner_text(const fk_interner *self, uint32_t id) {
    fk_entries store = fk_entries_of(fk_interner_type(), fk_readable(&self->base));
    fk_text none = {NULL, 0};
    if (id - 1 >= fk_interner_count(self)) return none;
    return fk_span_text(store.index.bytes, fk_entries_at(&store, id - 1));
}

typedef struct fk_interner_iter {
    const uint32_t *key;  ///< Points at `id`.
    const fk_text *value; ///< Points at `text`.
    uint32_t id;
    fk_text text;
    // The rest is private.
    const fk_interner *interner;
    FK_RANGE_MEMBERS
} fk_interner_iter;

/// Goes by ascending id, and also visits texts that are added meanwhile.
FK_VERB fk_interner_iter fk_interner_iterate(const fk_interner *self) {
    fk_interner_iter it = {NULL, NULL, 0, {NULL, 0}, self};
    return it;
}

FK_VERB bool fk_interner_next(fk_interner_iter *it) {
    if (it->id >= fk_interner_count(it->interner)) return false;
    it->text = fk_interner_text(it->interner, ++it->id);
    it->key = &it->id;
    it->value = &it->text;
    return true;
}

#include <firkin/detail/stamp_range.h>
#include <firkin/detail/stamp_end.h>

#endif
