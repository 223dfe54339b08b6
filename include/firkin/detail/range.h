// Lets a C++ range-for step through any container or iterator, by way of its `next`.
#ifndef FK_DETAIL_RANGE_H
#define FK_DETAIL_RANGE_H

#include <firkin/container.h>

#ifndef __cplusplus
#define FK_RANGE_MEMBERS
#else

// Two files may stamp different types under one name, so no member may be left to the linker.
#if defined(__GNUC__) || defined(__clang__)
#define FK_MEMBER inline __attribute__((always_inline))
#else
#define FK_MEMBER inline
#endif

// stamp_range.h defines the first two.
#define FK_RANGE_MEMBERS                                                                           \
    FK_MEMBER auto begin();                                                                        \
    FK_MEMBER auto begin() const;                                                                  \
    static fk_range_end end() {                                                                    \
        return {};                                                                                 \
    }

extern "C++" {

struct fk_range_end {};

template <class Key, class Value>
struct fk_two {
    Key key;
    Value value;
};

template <class Key, class Value, class Columns>
struct fk_three {
    Key key;
    Value value;
    Columns columns;
};

// These are const so that `auto &[key, value]` binds too. A reference in one stays writable.
template <class... Members>
using fk_pair = const fk_two<Members...>;
template <class... Members>
using fk_triple = const fk_three<Members...>;

// What `*it` gives.
enum class fk_yields {
    fk_keys,
    fk_values,
    fk_texts,
    fk_anys,
    fk_by_handle,
    fk_by_index,
    fk_by_text,
    fk_rows,
    fk_by_key
};

template <fk_yields yields, class Iter, bool (*next)(Iter *), bool is_const>
class fk_iterator {
public:
    explicit fk_iterator(const Iter &start) : it(start), has_entry(next(&it)) {}

    fk_iterator &operator++() {
        has_entry = next(&it);
        return *this;
    }

    bool operator!=(fk_range_end) const { return has_entry; }
    bool operator==(fk_range_end) const { return !has_entry; }

    decltype(auto) operator*() const {
        if constexpr (yields == fk_yields::fk_keys)
            return *it.key;
        else if constexpr (yields == fk_yields::fk_values)
            return value();
        else if constexpr (yields == fk_yields::fk_texts)
            return fk_pair<uint32_t, fk_text>{it.id, it.text};
        else if constexpr (yields == fk_yields::fk_anys)
            return fk_pair<const char *, fk_any>{it.key, it.any};
        else if constexpr (yields == fk_yields::fk_by_handle)
            return fk_pair<fk_handle, decltype(value())>{it.handle, value()};
        else if constexpr (yields == fk_yields::fk_by_index)
            return fk_pair<uint32_t, decltype(value())>{it.index, value()};
        else if constexpr (yields == fk_yields::fk_by_text)
            return fk_pair<fk_text, decltype(value())>{*it.key, value()};
        else if constexpr (yields == fk_yields::fk_rows)
            return fk_triple<decltype(*it.key), decltype(value()), decltype(*it.columns)>{
                *it.key, value(), *it.columns};
        else
            return fk_pair<decltype(*it.key), decltype(value())>{*it.key, value()};
    }

private:
    auto &value() const {
        using Value = std::remove_pointer_t<decltype(it.value)>;
        return static_cast<std::conditional_t<is_const, const Value, Value> &>(*it.value);
    }

    Iter it;
    bool has_entry;
};
}

#endif
#endif
