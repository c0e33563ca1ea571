# The package `lattask`. The build folder's python/ holds it too, for PYTHONPATH.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
set(package ${PROJECT_BINARY_DIR}/python/lattask)

# Python may call whatever these headers declare, in any of these libraries.
set(headers ${PROJECT_SOURCE_DIR}/include/lattask/lattask.h ${CMAKE_CURRENT_SOURCE_DIR}/dlpack.h
            ${CMAKE_CURRENT_SOURCE_DIR}/forking.h ${PROJECT_SOURCE_DIR}/apps/host/host.h)
set(libraries lattask_python lattask_host)

file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/lattask/*.h)
add_custom_command(
  OUTPUT ${package}/_ffi.py defaults.c
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/declare.py ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR}
          ${package}/_ffi.py defaults.c ${headers}
  DEPENDS declare.py ${headers} ${public_headers})

add_library(lattask_python SHARED dlpack.c forking.c defaults.c)
target_link_libraries(lattask_python PRIVATE lattask lattask_strict)
add_dependencies(lattask_python lattask_host)
set_target_properties(${libraries} PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package}/lib INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)

# `cmake --install --component python` writes the package, with the libraries in its lib/.
set(only_python COMPONENT python EXCLUDE_FROM_ALL)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/lattask)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${source} ${source}/*.py ${source}/*.pyi ${source}/py.typed)
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${package}/include SYMBOLIC)
foreach(module IN LISTS modules)
  cmake_path(GET module PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${source}/${module} ${package}/${module} SYMBOLIC)
  install(FILES ${source}/${module} DESTINATION lattask/${folder} ${only_python})
endforeach()

install(FILES ${package}/_ffi.py DESTINATION lattask ${only_python})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION lattask ${only_python})
install(TARGETS lattask ${libraries} LIBRARY DESTINATION lattask/lib NAMELINK_SKIP ${only_python})
# A wheel has no symbolic links, so the library takes the place of the link that has its soname.
install(CODE [[
  set(folder "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lattask/lib")
  file(RENAME "${folder}/$<TARGET_FILE_NAME:lattask>" "${folder}/$<TARGET_SONAME_FILE_NAME:lattask>")]] ${only_python})
