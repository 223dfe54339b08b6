find_path(FIRKIN_BOOST_DIR boost/unordered/unordered_flat_map.hpp REQUIRED)
find_path(FIRKIN_STB_DIR stb_ds.h PATH_SUFFIXES stb REQUIRED)
find_path(FIRKIN_CMPH_DIR cmph.h REQUIRED)
find_path(FIRKIN_MIMALLOC_DIR mimalloc.h REQUIRED)
find_path(FIRKIN_ZSTD_DIR zstd.h REQUIRED)
find_library(FIRKIN_ZSTD zstd REQUIRED)
find_library(FIRKIN_CMPH cmph REQUIRED)
find_library(FIRKIN_MIMALLOC mimalloc REQUIRED)
find_package(absl CONFIG REQUIRED)
# Debian 12 has neither of these.
find_path(FIRKIN_ANKERL_DIR ankerl/unordered_dense.h)
find_path(FIRKIN_ENTT_DIR entt/entity/registry.hpp)

foreach(peer ANKERL ENTT)
    if(NOT FIRKIN_${peer}_DIR)
        message(NOTICE "The benchmarks leave out ${peer}, which is not installed.")
    endif()
endforeach()

add_executable(firkin_bench codec.cpp column_map.cpp harness.cpp main.cpp map.cpp multimap.cpp
                            perfect_map.cpp pool.cpp report.cpp server.cpp slot_map.cpp stb_ds.c
                            text.cpp world.cpp)
foreach(peer BOOST STB CMPH MIMALLOC ZSTD ANKERL ENTT)
    if(FIRKIN_${peer}_DIR)
        target_include_directories(firkin_bench SYSTEM PRIVATE ${FIRKIN_${peer}_DIR})
    endif()
endforeach()
# mimalloc exports malloc and new. After the system's libraries, it does not replace theirs.
# The compiler would move a plain -lc to the end.
target_link_options(firkin_bench PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--no-as-needed>)
target_link_libraries(firkin_bench PRIVATE firkin absl::flat_hash_map ${FIRKIN_CMPH} ${FIRKIN_ZSTD}
                                           "$<$<PLATFORM_ID:Linux>:stdc++;-Wl,-lc>" ${FIRKIN_MIMALLOC})
set_target_properties(firkin_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
