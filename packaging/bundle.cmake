# What cmake/Install.cmake calls while it installs. `root` is the installed tree's folder below the prefix.

function(planlint_add_licences root)
  if(PLANLINT_LICENCES_PYTHON)
    cmake_path(ABSOLUTE_PATH root BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
    execute_process(COMMAND "${PLANLINT_LICENCES_PYTHON}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/licences.py"
                            "$ENV{DESTDIR}${root}/share/doc/planlint/licences" ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
  endif()
endfunction()

# Copies the shared libraries that a program loads from a prefix. They find each other in their own
# folder, so they work unchanged wherever they are copied together, and keep their signatures on macOS.
function(planlint_add_libraries root program prefix)
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" RESOLVED_DEPENDENCIES_VAR libraries
       DIRECTORIES "${prefix}/lib" POST_EXCLUDE_REGEXES "^(/usr)?/lib"
       PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|util)\\.so" "^/usr/lib/" "^/System/")
  cmake_path(ABSOLUTE_PATH root BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    file(REAL_PATH "${library}" real) # A wheel holds no links.
    file(INSTALL DESTINATION "${root}/libexec/planlint/lib" TYPE FILE RENAME "${name}" FILES "${real}")
  endforeach()
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
  planlint_add_licences("${root}" ${libraries})
endfunction()
