# What `cmake --install` writes. It may be moved as a whole, as its paths into itself are relative.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# A StarPU from provide-starpu lies in one user's data folder, so it comes along. <prefix> is lattask's.
set(starpu_includes ${STARPU_INCLUDE_DIRS})
set(starpu_libdir ${STARPU_LIBDIR})
if(EXISTS ${STARPU_PREFIX}/share/lattask)
  set(folder ${CMAKE_INSTALL_LIBDIR}/lattask)
  file(GLOB provided_starpu_libraries ${STARPU_LIBDIR}/libstarpu*.so*)
  install(FILES ${provided_starpu_libraries} DESTINATION ${folder})
  install(DIRECTORY ${STARPU_INCLUDEDIR}/starpu DESTINATION ${folder})
  string(REPLACE ${STARPU_INCLUDEDIR} <prefix>/${folder} starpu_includes "${starpu_includes}")
  set(starpu_libdir <prefix>/${folder})
endif()

set(provided_licences ${STARPU_PREFIX} ${LATTASK_PROVIDED})
list(TRANSFORM provided_licences APPEND /share/lattask/licenses)
file(GLOB provided_licences ${provided_licences})
install(DIRECTORY ${provided_licences} TYPE DOC)

# CMake takes the CUDA runtime's folder for one that the loader knows, which on a cluster it seldom is.
set(library_path $ORIGIN/lattask ${CUDAToolkit_LIBRARY_DIR})
set_target_properties(lattask PROPERTIES INSTALL_RPATH "${library_path}" INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS lattask EXPORT lattask INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/lattask TYPE INCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC USE_SOURCE_PERMISSIONS)
install(DIRECTORY apps/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/apps) # where the manual's links lead

if(TARGET lattask_command)
  file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(lattask_command PROPERTIES
    EXPORT_NAME command INSTALL_RPATH $ORIGIN/${to_library} INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS lattask_command EXPORT lattask)
endif()

set(generated ${PROJECT_BINARY_DIR}/package)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lattask)
string(REPLACE <prefix> "\${PACKAGE_PREFIX_DIR}" includes "${starpu_includes};<prefix>/${CMAKE_INSTALL_INCLUDEDIR}")
string(REPLACE <prefix> "\${PACKAGE_PREFIX_DIR}" libdir ${starpu_libdir})
configure_package_config_file(cmake/lattask-config.cmake.in ${generated}/lattask-config.cmake
                              INSTALL_DESTINATION ${config_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(${generated}/lattask-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT lattask NAMESPACE lattask:: FILE lattask-targets.cmake DESTINATION ${config_folder})
install(FILES ${generated}/lattask-config.cmake ${generated}/lattask-config-version.cmake cmake/Kernels.cmake
        DESTINATION ${config_folder})

file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" to_prefix ${to_prefix})
list(JOIN starpu_includes " -isystem " includes)
string(REPLACE <prefix> "\${prefix}" includes "${includes}")
string(REPLACE <prefix> "\${prefix}" libdir ${starpu_libdir})
foreach(file lattask.pc lattask-starpu.pc)
  configure_file(cmake/${file}.in ${generated}/${file} @ONLY)
  install(FILES ${generated}/${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
