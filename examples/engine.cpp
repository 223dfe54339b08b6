// A C++ engine keeps its components as bytes, and knows nothing of Firkin. One of them holds a map,
// which the codec alone keeps in step between two machines.
#include <firkin/codec.h>
#include <firkin/owned.hpp>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <vector>

#define FK_NAME inventory
#define FK_KEY uint32_t   // An item.
#define FK_VALUE uint16_t // How many of it.
#include <firkin/map.h>

namespace {

// The engine copies, moves and destroys these as it likes.
using Buffer = std::vector<std::byte>;

void must(fk_status status) {
    if (status == FK_OK) return;
    (void)std::fprintf(stderr, "%s\n", fk_status_text(status));
    std::exit(1);
}

// A container only ever resizes its one block, so one vector is all the allocator it needs.
void *resize_buffer(void *context, void * /*block*/, size_t /*old_size*/, size_t size,
                    size_t align) noexcept {
    if (align > __STDCPP_DEFAULT_NEW_ALIGNMENT__) return nullptr;
    Buffer &buffer = *static_cast<Buffer *>(context);
    try {
        buffer.resize(size);
    } catch (const std::exception &) {
        return nullptr;
    }
    return size ? buffer.data() : nullptr;
}

// The handle is made in O(1) and never freed. Make a new one once the engine has had the buffer.
inventory inventory_in(Buffer &buffer) {
    const fk_allocator allocator = {resize_buffer, &buffer};
    inventory bag{};
    if (buffer.empty())
        must(inventory_init(&bag, allocator, 0));
    else
        inventory_attach(&bag, allocator, buffer.data(), buffer.size());
    return bag;
}

// Deltas build on each other, so they need a reliable, ordered channel.
class Sender {
public:
    Sender() { must(inventory_init(sent.get(), fk_heap(), 0)); }

    Buffer changes_of(const inventory &bag) {
        Buffer delta(64);
        size_t size = 0;
        const auto encode = [&] {
            return fk_encode_delta(inventory_type(), inventory_bytes(sent.get()),
                                   inventory_bytes(&bag), fk_heap(), delta.data(), delta.size(),
                                   &size, nullptr);
        };
        const fk_status status = encode();
        delta.resize(size); // If it did not fit, this is the size that it needs.
        must(status == FK_FULL ? encode() : status);
        sent.reset();
        must(inventory_clone(sent.get(), fk_heap(), &bag));
        return delta;
    }

private:
    fk_owned<inventory> sent;
};

void deliver(const Buffer &delta, Buffer &component) {
    inventory bag = inventory_in(component);
    must(fk_apply_delta(inventory_base(&bag), {delta.data(), delta.size()}, fk_heap(), nullptr));
    unsigned total = 0;
    for (auto [item, amount] : std::as_const(bag)) total += amount;
    std::printf("%zu bytes bring the client to %u things\n", delta.size(), total);
}

} // namespace

int main() {
    Buffer on_server, on_client;
    Sender sender;

    inventory bag = inventory_in(on_server);
    for (uint32_t item = 0; item < 100; item++) must(inventory_put(&bag, item, 1));
    deliver(sender.changes_of(bag), on_client);

    const Buffer snapshot = on_server; // The engine's own copy is a snapshot of the map.
    for (auto [item, amount] : bag)
        if (item == 7) amount += 50;
    deliver(sender.changes_of(bag), on_client);

    on_server = snapshot;
    deliver(sender.changes_of(inventory_in(on_server)), on_client);
}
