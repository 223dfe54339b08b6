find_path(FIRKIN_BOOST_DIR boost/unordered/unordered_flat_map.hpp REQUIRED)
find_path(FIRKIN_STB_DIR stb_ds.h PATH_SUFFIXES stb REQUIRED)
find_path(FIRKIN_CMPH_DIR cmph.h REQUIRED)
find_path(FIRKIN_MIMALLOC_DIR mimalloc.h REQUIRED)
find_path(FIRKIN_ZSTD_DIR zstd.h REQUIRED)
find_path(FIRKIN_XXHASH_DIR xxhash.h REQUIRED)
find_library(FIRKIN_ZSTD zstd REQUIRED)
find_library(FIRKIN_CMPH cmph REQUIRED)
find_library(FIRKIN_MIMALLOC mimalloc REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(Threads REQUIRED)
# Debian 12 has neither of these.
find_path(FIRKIN_ANKERL_DIR ankerl/unordered_dense.h)
find_path(FIRKIN_ENTT_DIR entt/entity/registry.hpp)

foreach(peer ANKERL ENTT)
    if(NOT FIRKIN_${peer}_DIR)
        message(NOTICE "The benchmarks leave out ${peer}, which is not installed.")
    endif()
endforeach()

# Where a loop happens to lie should decide nothing, nor should how much else a file inlines.
set(steady_code -falign-functions=64 -falign-loops=64
                $<$<C_COMPILER_ID:GNU>:--param=inline-unit-growth=1000>)
target_compile_options(firkin PRIVATE -falign-functions=64 -falign-loops=64)

# The debug build is a shared library that exports one function. Otherwise the linker would merge
# its templates, and its copy of Firkin, with the optimised ones.
get_target_property(debug_sources firkin SOURCES)
list(FILTER debug_sources INCLUDE REGEX "/src/(base|base/errors|base/os|schema|containers)/[^/]*$")
add_library(firkin_debug OBJECT ${debug_sources})
target_compile_options(firkin_debug PUBLIC -O0 -UNDEBUG)
target_include_directories(firkin_debug PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(firkin_debug PUBLIC firkin)
set_target_properties(firkin_debug PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                                              POSITION_INDEPENDENT_CODE ON)
add_library(firkin_bench_debug SHARED unoptimised.cpp)
target_include_directories(firkin_bench_debug SYSTEM PRIVATE ${FIRKIN_BOOST_DIR})
target_link_libraries(firkin_bench_debug PRIVATE firkin_debug)
set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports)
file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: *add_unoptimised_cases*; local: *; };")
target_link_options(firkin_bench_debug PRIVATE
                    $<$<PLATFORM_ID:Linux>:LINKER:--version-script=${exports}>)

add_executable(firkin_sockets sockets/main.c sockets/wires.c)
target_link_libraries(firkin_sockets PRIVATE firkin_ships firkin::udp)

add_executable(firkin_bench arena.cpp array.cpp bit_set.cpp build_cost.cpp codec.cpp column_map.cpp
                            container_ticks.cpp deque.cpp harness.cpp hash.cpp main.cpp map.cpp
                            map_large.cpp multimap.cpp perfect_map.cpp pool.cpp prediction.cpp
                            prefab.cpp priority_queue.cpp process.cpp server.cpp slot_map.cpp
                            sockets.cpp sorted_map.cpp stb_ds.c systems.cpp text.cpp world.cpp)
target_compile_options(firkin_bench PRIVATE ${steady_code})
foreach(peer BOOST STB CMPH MIMALLOC ZSTD XXHASH ANKERL ENTT)
    if(FIRKIN_${peer}_DIR)
        target_include_directories(firkin_bench SYSTEM PRIVATE ${FIRKIN_${peer}_DIR})
    endif()
endforeach()
string(REPLACE GNU gcc compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
string(TOLOWER "${compiler}" compiler)
target_compile_definitions(firkin_bench PRIVATE
    BENCH_COMPILER="${compiler}" BENCH_CC="${CMAKE_C_COMPILER}" BENCH_CXX="${CMAKE_CXX_COMPILER}"
    "BENCH_INCLUDES=\"-I'${PROJECT_SOURCE_DIR}/include' -I'${FIRKIN_BOOST_DIR}'\""
    BENCH_OBJECT="${CMAKE_CURRENT_BINARY_DIR}/map_types.o"
    BENCH_SOCKETS="$<TARGET_FILE:firkin_sockets>")
add_dependencies(firkin_bench firkin_sockets)
# mimalloc exports malloc and new. After the system's libraries, it does not replace theirs.
# The compiler would move a plain -lc to the end.
target_link_options(firkin_bench PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--no-as-needed>)
target_link_libraries(firkin_bench PRIVATE firkin firkin_bench_debug absl::btree absl::flat_hash_map
                                           ${FIRKIN_CMPH} ${FIRKIN_ZSTD} Threads::Threads
                                           "$<$<PLATFORM_ID:Linux>:stdc++;-Wl,-lc>" ${FIRKIN_MIMALLOC})
set_target_properties(firkin_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# link_size.sh builds its own copy. This one is for the warnings and the linter.
add_library(one_map OBJECT one_map.c)
target_link_libraries(one_map PRIVATE firkin)
