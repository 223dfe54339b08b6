// mimalloc, as the peer of the pool and the arena.
#pragma once

#include <mimalloc.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>

namespace bench {

inline std::string mimalloc_name() {
    return "mimalloc " + std::to_string(mi_version());
}

inline void set_up_mimalloc() {
    // That would change every other case too.
    std::unique_ptr<void, decltype(&std::free)> from_malloc(std::calloc(1, 1), std::free);
    if (mi_is_in_heap_region(from_malloc.get()) ||
        mi_is_in_heap_region(std::make_unique<int>().get()))
        throw std::runtime_error("mimalloc has replaced the system's allocator");
        // It keeps its pages, as a pool and an arena do.
#if MI_MALLOC_VERSION >= 212
    mi_option_set(mi_option_purge_delay, -1);
#elif MI_MALLOC_VERSION >= 200
    mi_option_disable(mi_option_allow_decommit);
#endif
}

} // namespace bench
