# Run by CPack: leaves out of the source package whatever else lies at the top of the checkout.
if(CPACK_INSTALLED_DIRECTORIES)
  list(GET CPACK_INSTALLED_DIRECTORIES 0 root)
  file(GLOB CPACK_IGNORE_FILES RELATIVE ${root} ${root}/*)
  list(REMOVE_ITEM CPACK_IGNORE_FILES .ci .clang-format .clang-tidy .gitignore CMakeLists.txt LICENSE README.md
       apps bindings bootstrap cmake codelets docs include operators pyproject.toml runtime tests)
  list(TRANSFORM CPACK_IGNORE_FILES PREPEND ${root}/)
  list(TRANSFORM CPACK_IGNORE_FILES REPLACE "[][.+*?^$()|]" "\\\\\\0")
  list(TRANSFORM CPACK_IGNORE_FILES APPEND "(/|$)")
endif()
