// Stamps the verbs of a container that keeps bytes. Included once per stamp, after verbs/shared.h.

/// How much of the byte capacity the entries take.
FK_VERB size_t FK_T(byte_count)(const FK_NAME *self) {
    return fk_entries_of(FK_TYPE, fk_readable(&self->base)).usage->bytes_live;
}

FK_VERB size_t FK_T(byte_capacity)(const FK_NAME *self) {
    return fk_readable(&self->base)->byte_capacity;
}

/// Makes room for `byte_capacity` bytes in all. It never shrinks.
FK_VERB fk_status FK_T(reserve_bytes)(FK_NAME *self, size_t byte_capacity) {
    (void)fk_writable(&self->base);
    return fk_container_reserve_bytes(&self->base, byte_capacity);
}
