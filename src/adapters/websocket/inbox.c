#include "adapters/websocket/inbox.h"

bool fk_bundle_inbox_add(fk_bundle_inbox *self, fk_allocator allocator, fk_bytes part,
                         bool is_last) {
    if (!self->bytes.base.block && fk_bundle_bytes_init(&self->bytes, allocator, 0) != FK_OK)
        return false;
    const size_t most = (size_t)FK_MOST_UNREAD_BUNDLES * FK_LARGEST_BUNDLE;
    self->arrived = (uint8_t)(self->arrived + is_last);
    return part.size <= most - fk_bundle_bytes_count(&self->bytes) &&
           fk_bundle_bytes_append(&self->bytes, part.data, part.size) == FK_OK;
}

void fk_bundle_inbox_read(fk_bundle_inbox *self, fk_connector *connector) {
    if (!self->bytes.base.block) return;
    unsigned char *const start = fk_bundle_bytes_data(&self->bytes), *at = start;
    size_t left = fk_bundle_bytes_count(&self->bytes);
    while (left >= FK_BUNDLE_SIZE_SIZE) {
        const size_t size = (size_t)fk_load(at, FK_BUNDLE_SIZE_SIZE);
        if (size > left - FK_BUNDLE_SIZE_SIZE) break;
        fk_connector_read(connector, (fk_bytes){at + FK_BUNDLE_SIZE_SIZE, size});
        at += FK_BUNDLE_SIZE_SIZE + size;
        left -= FK_BUNDLE_SIZE_SIZE + size;
    }
    connector->transport.stats.bytes_received += (size_t)(at - start);
    memmove(start, at, left);
    (void)fk_bundle_bytes_resize(&self->bytes, left);
    self->read = self->arrived;
}

size_t fk_write_reply(const fk_bundle_inbox *self, fk_bytes message,
                      unsigned char out[FK_LARGEST_REPLY]) {
    out[0] = self->read;
    memcpy(out + 1, message.data, message.size);
    return 1 + message.size;
}
