find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

file(GLOB command_sources CONFIGURE_DEPENDS *.c)
add_executable(lattask_command ${command_sources})
set_target_properties(lattask_command PROPERTIES OUTPUT_NAME lattask)
target_link_libraries(lattask_command PRIVATE lattask lattask_strict PkgConfig::JANSSON Threads::Threads m)
