find_path(FIRKIN_BOOST_DIR boost/unordered/unordered_flat_map.hpp REQUIRED)
find_path(FIRKIN_STB_DIR stb_ds.h PATH_SUFFIXES stb REQUIRED)
find_path(FIRKIN_ANKERL_DIR ankerl/unordered_dense.h) # Debian 12 has none.
find_package(absl CONFIG REQUIRED)

add_executable(firkin_bench harness.cpp main.cpp map.cpp report.cpp stb_ds.c)
target_include_directories(firkin_bench SYSTEM PRIVATE ${FIRKIN_BOOST_DIR} ${FIRKIN_STB_DIR})
if(FIRKIN_ANKERL_DIR)
    target_include_directories(firkin_bench SYSTEM PRIVATE ${FIRKIN_ANKERL_DIR})
endif()
target_link_libraries(firkin_bench PRIVATE firkin absl::flat_hash_map)
set_target_properties(firkin_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
