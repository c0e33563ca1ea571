# libquda.so, which MILC links in QUDA's place. Its name appears in no folder but MILC's QUDA_HOME.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lattask_milc_objects OBJECT ${sources})
target_include_directories(lattask_milc_objects PUBLIC include PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(lattask_milc_objects PRIVATE lattask_strict m)
if(LATTASK_WITH_MPI)
  target_compile_definitions(lattask_milc_objects PRIVATE MILC_HAVE_MPI)
  target_link_libraries(lattask_milc_objects PRIVATE MPI::MPI_C)
endif()

add_library(lattask_milc SHARED)
target_link_libraries(lattask_milc PRIVATE lattask_milc_objects lattask)
target_link_options(lattask_milc PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

include(GNUInstallDirs)
set(quda_home lib/lattask/quda)
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_PREFIX}/${quda_home}/lib ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(lattask_milc PROPERTIES
  OUTPUT_NAME quda LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
  INSTALL_RPATH $ORIGIN/${to_library} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS lattask_milc LIBRARY DESTINATION ${quda_home}/lib)
install(DIRECTORY include DESTINATION ${quda_home})
