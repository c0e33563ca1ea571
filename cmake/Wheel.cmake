# What a wheel holds besides the Python package: all that was built for it, so that it needs nothing of the data folder.
set(only_python COMPONENT python EXCLUDE_FROM_ALL)

list(TRANSFORM library_path REPLACE .+ $ORIGIN AT 0)
set_target_properties(lattask PROPERTIES INSTALL_RPATH "${library_path}")
if(LATTASK_PROVIDE_LIBRARIES STREQUAL all AND NOT LATTASK_WITH_MPI) # else the system's MPI needs its path
  set_target_properties(lattask lattask_milc PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF)
endif()

# A wheel has no symbolic links, so each library is one file with the name that the loader asks for.
foreach(link IN LISTS provided_starpu_libraries)
  cmake_path(GET link FILENAME name)
  if(name MATCHES "\\.so\\.[0-9]+$")
    set(stripped ${PROJECT_BINARY_DIR}/starpu/${name}) # as debug information is most of its size
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/starpu)
    execute_process(COMMAND ${CMAKE_STRIP} --strip-unneeded -o ${stripped} ${link} COMMAND_ERROR_IS_FATAL ANY)
    install(PROGRAMS ${stripped} DESTINATION lattask/lib ${only_python})
  endif()
endforeach()

# The package's folder is a prefix for MILC too.
set_target_properties(lattask_milc PROPERTIES INSTALL_RPATH $ORIGIN/../../..)
install(TARGETS lattask_milc LIBRARY DESTINATION lattask/lib/lattask/quda/lib ${only_python})
install(DIRECTORY bindings/milc/include DESTINATION lattask/lib/lattask/quda ${only_python})

install(DIRECTORY ${provided_licences} DESTINATION ${SKBUILD_METADATA_DIR} ${only_python})
