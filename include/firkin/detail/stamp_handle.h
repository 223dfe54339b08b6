// Begins a stamp, with its handle. Included once per stamp, after FK_STAMP_KIND is defined.

// The user's file may well have a global called `count` or `key`. stamp_end.h pops this.
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#endif

/// The handle. A copy of it shares the block, so pass it by pointer, or use `move` or `clone`.
typedef struct FK_NAME {
    fk_container base;
    FK_RANGE_MEMBERS
} FK_NAME;
