# The library. BUILD_SHARED_LIBS makes it a shared one.
add_library(firkin)
add_library(firkin::firkin ALIAS firkin)

function(firkin_add_layer layer)
    list(TRANSFORM ARGN PREPEND ${layer}/)
    target_sources(firkin PRIVATE ${ARGN})
endfunction()

firkin_add_layer(base
    allocator.c any.c arena.c assertion.c field.c file_posix.c file_windows.c gaps.c hash.c
    memory.c pages.c problem.c quantize.c schema.c scratch.c status.c text.c)
firkin_add_layer(containers
    any_map.c array.c batch.c block.c column_map.c container.c entries.c entries_verify.c
    interner.c key.c map.c multimap.c ordered_map.c perfect_build.c perfect_map.c pilots.c pool.c
    rehash.c resize.c room.c roster.c seed.c shelf.c slot_map.c sort.c spans.c string_format.c
    table.c tree.c type.c view.c)
firkin_add_layer(codec
    any.c apply.c apply_keyed.c apply_multimap.c apply_sequence.c apply_slots.c checksum.c decode.c
    delta.c diff.c diff_keyed.c diff_sequence.c difference.c encode.c format.c free_list.c json.c
    patch.c plan.c print.c protocol.c report.c rows.c value.c workspace.c)
firkin_add_layer(world
    alias.c catalog.c checksum.c compact.c components.c convert.c copy.c difference.c entities.c
    family.c history.c json.c layout.c load.c pairing.c query.c recipe.c registry.c save_create.c
    save_file.c save_find.c save_header.c save_open.c save_print.c save_verify.c save_view.c
    storage.c tlsf.c world.c)
firkin_add_layer(net
    agenda.c board.c capture.c client.c compose.c decoder.c edition.c edition_delta.c encoder.c
    events.c flight.c gap.c handshake.c image.c image_delta.c inbox.c link_sim.c mirror.c model.c
    packet.c protocol.c receive.c records.c recycler.c script.c server.c shadow.c shape.c sight.c
    staging.c state.c stats.c take.c transfer.c update.c word_delta.c)

target_include_directories(firkin PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# No public compile features: CMake fails on one whose language only a subdirectory has enabled.
# Stamped verbs are inline, so a program needs the very version that it was built with.
set_target_properties(firkin PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON
                                        VERSION ${PROJECT_VERSION} DEFINE_SYMBOL FK_EXPORTS)
if(BUILD_SHARED_LIBS AND WIN32)
    target_compile_definitions(firkin PUBLIC FK_SHARED)
endif()
if(PROJECT_IS_TOP_LEVEL)
    set_target_properties(firkin PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                            RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
