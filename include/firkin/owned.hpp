/// @file
/// `fk_owned<T>`: a C++ owner of any container, which frees it and cannot be copied.
///
///     fk_owned<inventory> bag;
///     if (inventory_init(bag.get(), fk_heap(), 0) != FK_OK) return;
///     for (auto [slot, item] : bag) item.charges++;
#ifndef FK_OWNED_HPP
#define FK_OWNED_HPP

#include <firkin/detail/range.h>

#include <utility>

/// It is no `T` and does not convert to one, so `inventory copy = bag` does not compile either.
template <class T>
class fk_owned {
public:
    /// Holds a zeroed handle, for `init`, `open`, `clone` or `build` to fill once.
    fk_owned() noexcept = default;

    /// Takes over a container, and leaves `source` zeroed.
    explicit fk_owned(T &&source) noexcept : handle(std::exchange(source, T{})) {}

    fk_owned(fk_owned &&source) noexcept : handle(source.release()) {}

    fk_owned &operator=(fk_owned &&source) noexcept {
        const T taken = source.release();
        reset();
        handle = taken;
        return *this;
    }

    fk_owned(const fk_owned &) = delete;
    fk_owned &operator=(const fk_owned &) = delete;

    ~fk_owned() { reset(); }

    /// What the verbs take. The pointer lasts as long as the owner.
    T *get() noexcept { return &handle; }
    const T *get() const noexcept { return &handle; }

    /// Whether it holds a container.
    explicit operator bool() const noexcept { return handle.base.block != nullptr; }

    /// Frees the container, if there is one.
    void reset() noexcept { fk_container_free(&handle.base); }

    /// Gives up the container, which is then the caller's to free.
    [[nodiscard]] T release() noexcept { return std::exchange(handle, T{}); }

    /// For a range-for, once it holds a container.
    FK_MEMBER auto begin() { return handle.begin(); }
    FK_MEMBER auto begin() const { return handle.begin(); }
    static fk_range_end end() { return {}; }

private:
    T handle{};
};

#endif
