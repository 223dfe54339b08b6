// Stops with values that are not Firkin's in view. GDB must show them as it does with no printers.
#include <cstdio>

struct base {
    // To GDB, these are an overloaded member named `base`.
    base() noexcept { number++; }
    explicit base(int first) noexcept : number(first) {}
    int number = 0;
};
struct derived : base {};
struct virtually_derived : virtual base {};
struct twice_derived : derived {
    int more = 2;
};
struct anonymous {
    union {
        int whole;
        float real;
    };
};
struct empty {};
struct incomplete;
struct has_base_member {
    int base;
};
struct has_base_reference {
    const ::base &base;
};
struct has_static_base {
    static int base;
};

// Firkin's names, with other members.
struct fk_handle {
    const char *name;
};
struct fk_entity {
    ::base bits;
};
struct fk_string32 {
    const char *text;
};
struct fk_container {
    int size;
};
struct has_other_container {
    fk_container base;
};

#pragma GCC diagnostic ignored "-Wunused-variable"

int main() {
    derived child;
    virtually_derived virtual_child;
    twice_derived grandchild;
    derived children[2];
    anonymous unnamed = {{3}};
    empty nothing;
    has_base_member member = {4};
    has_base_reference refers = {child}; // NOLINT: GDB reads it.
    has_static_base shared;
    fk_handle handle = {nullptr};
    fk_entity entity;
    has_other_container other = {{5}};
    derived &reference = child, &&temporary = derived();
    incomplete *pointer = reinterpret_cast<incomplete *>(&child), &unknown = *pointer;
    derived *nowhere = nullptr, &dangling = *reinterpret_cast<derived *>(8);
    fk_entity *no_entity = nullptr;
    fk_string32 text = {"home"};
    const volatile char bytes[] = "\xff";
    const volatile char(*no_bytes)[4] = nullptr;
    return std::puts("here") < 0;
}
