find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(CMINPACK REQUIRED IMPORTED_TARGET cminpack)
find_package(HDF5 REQUIRED COMPONENTS C)

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER command_sources EXCLUDE REGEX "^(examples/|host/|cli/main\\.c)")
add_library(lattask_commands OBJECT ${command_sources})
target_include_directories(lattask_commands PUBLIC .)
target_link_libraries(lattask_commands PUBLIC
  lattask_strict PkgConfig::JANSSON PkgConfig::YAML PkgConfig::DEFLATE PkgConfig::CMINPACK HDF5::HDF5 Threads::Threads m)
target_include_directories(lattask_commands PUBLIC ${PROJECT_SOURCE_DIR}/include)
if(LATTASK_WITH_MPI)
  target_compile_definitions(lattask_commands PRIVATE APP_HAVE_MPI)
  target_link_libraries(lattask_commands PUBLIC MPI::MPI_C)
endif()

add_executable(lattask_command cli/main.c)
add_executable(lattask::command ALIAS lattask_command)
set_target_properties(lattask_command PROPERTIES OUTPUT_NAME lattask)
target_link_libraries(lattask_command PRIVATE lattask_commands lattask)

# The commands as calls, for the Python package.
file(GLOB host_sources CONFIGURE_DEPENDS host/*.c)
add_library(lattask_host MODULE EXCLUDE_FROM_ALL ${host_sources})
target_link_libraries(lattask_host PRIVATE lattask_commands lattask)
target_link_options(lattask_host PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)

if(LATTASK_STARPU_SIMULATES) # StarPU then has the main(), which spares SimGrid a thread for each worker
  target_compile_options(lattask_command PRIVATE -include starpu_simgrid_wrap.h -Wno-missing-prototypes)
  target_link_libraries(lattask_command PRIVATE lattask::starpu)
endif()

# The command writes its own manual page and completion, so it must be able to run here.
if(NOT CMAKE_CROSSCOMPILING AND NOT LATTASK_STARPU_SIMULATES)
  include(GNUInstallDirs)
  set(manual ${CMAKE_CURRENT_BINARY_DIR}/lattask.1)
  set(completion ${CMAKE_CURRENT_BINARY_DIR}/lattask.bash)
  add_custom_command(OUTPUT ${manual} ${completion}
    COMMAND lattask_command help manual > ${manual}
    COMMAND lattask_command help completion > ${completion}
    DEPENDS lattask_command VERBATIM)
  add_custom_target(lattask_help ALL DEPENDS ${manual} ${completion})
  install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME lattask)
endif()
