// The map beside boost's in a debug build: at -O0 and with assertions, the library included.
#include "boost_map.hpp"
#include "firkin_map.hpp"
#include "map_operations.hpp"

#if defined(__OPTIMIZE__) || defined(NDEBUG)
#error "this file is for a debug build"
#endif

#define FK_NAME debug64
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/map.h>

namespace bench {

namespace {

FIRKIN_MAP(FirkinDebugMap, debug64, uint64_t, uint64_t, , );

} // namespace

void add_unoptimised_cases(std::vector<Case> &cases) {
    map_group<uint64_t, FirkinDebugMap, BoostMap<uint64_t>>().add(
        cases, "map at -O0", random_keys<uint64_t>, sweep(100000));
}

} // namespace bench
