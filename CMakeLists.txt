cmake_minimum_required(VERSION 3.21)
project(firkin VERSION 0.1.0 DESCRIPTION "Containers for game and simulation state" LANGUAGES C)

option(FIRKIN_BUILD_TOOL "Build the firkin command" ${PROJECT_IS_TOP_LEVEL})
option(FIRKIN_BUILD_TESTS "Build the tests and examples (needs cmocka and a C++ compiler)" OFF)
option(FIRKIN_BUILD_BENCH "Build the benchmarks (needs the peer libraries)" OFF)
option(FIRKIN_BUILD_FUZZ "Build the libFuzzer programs, with the tests (needs clang)" OFF)
option(FIRKIN_BUILD_ENET "Build the ENet adapter (needs ENet 1.3)" ${FIRKIN_BUILD_TESTS})
option(FIRKIN_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
    add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wvla)
    if(FIRKIN_WERROR)
        add_compile_options(-Werror)
    endif()
endif()

set(FIRKIN_SOURCES
    src/base/allocator.c
    src/base/any.c
    src/base/arena.c
    src/base/assertion.c
    src/base/field.c
    src/base/file_posix.c
    src/base/file_windows.c
    src/base/gaps.c
    src/base/hash.c
    src/base/memory.c
    src/base/pages.c
    src/base/problem.c
    src/base/quantize.c
    src/base/schema.c
    src/base/scratch.c
    src/base/status.c
    src/base/text.c
    src/codec/any.c
    src/codec/apply.c
    src/codec/apply_keyed.c
    src/codec/apply_multimap.c
    src/codec/apply_sequence.c
    src/codec/apply_slots.c
    src/codec/checksum.c
    src/codec/decode.c
    src/codec/delta.c
    src/codec/diff.c
    src/codec/diff_keyed.c
    src/codec/diff_sequence.c
    src/codec/difference.c
    src/codec/encode.c
    src/codec/format.c
    src/codec/free_list.c
    src/codec/json.c
    src/codec/patch.c
    src/codec/plan.c
    src/codec/print.c
    src/codec/protocol.c
    src/codec/report.c
    src/codec/rows.c
    src/codec/value.c
    src/codec/workspace.c
    src/containers/any_map.c
    src/containers/array.c
    src/containers/batch.c
    src/containers/block.c
    src/containers/column_map.c
    src/containers/container.c
    src/containers/entries.c
    src/containers/entries_verify.c
    src/containers/interner.c
    src/containers/key.c
    src/containers/map.c
    src/containers/multimap.c
    src/containers/ordered_map.c
    src/containers/perfect_build.c
    src/containers/perfect_map.c
    src/containers/pilots.c
    src/containers/pool.c
    src/containers/rehash.c
    src/containers/resize.c
    src/containers/room.c
    src/containers/roster.c
    src/containers/seed.c
    src/containers/shelf.c
    src/containers/slot_map.c
    src/containers/sort.c
    src/containers/spans.c
    src/containers/string_format.c
    src/containers/table.c
    src/containers/tree.c
    src/containers/type.c
    src/containers/view.c
    src/net/agenda.c
    src/net/board.c
    src/net/capture.c
    src/net/client.c
    src/net/compose.c
    src/net/decoder.c
    src/net/edition.c
    src/net/edition_delta.c
    src/net/encoder.c
    src/net/events.c
    src/net/flight.c
    src/net/gap.c
    src/net/handshake.c
    src/net/image.c
    src/net/image_delta.c
    src/net/inbox.c
    src/net/link_sim.c
    src/net/mirror.c
    src/net/model.c
    src/net/packet.c
    src/net/protocol.c
    src/net/receive.c
    src/net/records.c
    src/net/recycler.c
    src/net/script.c
    src/net/server.c
    src/net/shape.c
    src/net/sight.c
    src/net/staging.c
    src/net/state.c
    src/net/stats.c
    src/net/take.c
    src/net/transfer.c
    src/net/update.c
    src/net/word_delta.c
    src/world/alias.c
    src/world/catalog.c
    src/world/checksum.c
    src/world/compact.c
    src/world/components.c
    src/world/convert.c
    src/world/copy.c
    src/world/difference.c
    src/world/entities.c
    src/world/family.c
    src/world/history.c
    src/world/json.c
    src/world/layout.c
    src/world/load.c
    src/world/pairing.c
    src/world/query.c
    src/world/recipe.c
    src/world/registry.c
    src/world/save_create.c
    src/world/save_file.c
    src/world/save_header.c
    src/world/save_open.c
    src/world/save_print.c
    src/world/save_verify.c
    src/world/storage.c
    src/world/tlsf.c
    src/world/world.c)
list(TRANSFORM FIRKIN_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)

add_library(firkin ${FIRKIN_SOURCES})
target_include_directories(firkin PUBLIC ${PROJECT_SOURCE_DIR}/include
                                  PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_features(firkin PUBLIC c_std_11)
set_target_properties(firkin PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
add_library(firkin::firkin ALIAS firkin)

if(FIRKIN_BUILD_ENET)
    add_subdirectory(src/adapters)
endif()
if(FIRKIN_BUILD_TOOL OR FIRKIN_BUILD_TESTS)
    add_subdirectory(tools)
endif()
if(FIRKIN_BUILD_TESTS OR FIRKIN_BUILD_BENCH)
    enable_language(CXX)
endif()
if(FIRKIN_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
    if(FIRKIN_BUILD_ENET)
        add_subdirectory(tests/adapters)
    endif()
    add_subdirectory(examples)
    add_subdirectory(fuzz)
endif()
if(FIRKIN_BUILD_BENCH)
    add_subdirectory(bench)
endif()
