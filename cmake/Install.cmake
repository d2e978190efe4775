# What `cmake --install`, CPack and the wheel carry. The component "linter" is the executable with its
# collectors and documents; "data" is planlint-data with the shared libraries that it loads.

set(PLANLINT_LICENCES_PYTHON "" CACHE FILEPATH "A Python with which to collect the libraries' licences; empty leaves them out")

if(SKBUILD)
  set(root ${SKBUILD_DATA_DIR})
else()
  set(root .)
endif()
if(APPLE)
  set(origin @loader_path)
else()
  set(origin $ORIGIN)
endif()

install(CODE "set(PLANLINT_LICENCES_PYTHON [[${PLANLINT_LICENCES_PYTHON}]])
              include([[${PROJECT_SOURCE_DIR}/packaging/bundle.cmake]])" ALL_COMPONENTS)
install(CODE "planlint_add_licences([[${root}]] [[${planlint_compiled_in}]])" COMPONENT linter)

# A program takes along the libraries that it loads from conda-forge or a wheel. Homebrew's stay where they are.
function(planlint_bundle program component prefix to_libraries)
  if(EXISTS ${prefix}/conda-meta OR EXISTS ${prefix}/__init__.py)
    set_target_properties(${program} PROPERTIES INSTALL_RPATH ${origin}/${to_libraries})
    install(CODE "planlint_add_libraries([[${root}]] [[$<TARGET_FILE:${program}>]] [[${prefix}]])" COMPONENT ${component})
  endif()
endfunction()

if(re2_LIBRARY AND NOT PLANLINT_STATIC)
  cmake_path(GET re2_LIBRARY PARENT_PATH libraries)
  planlint_bundle(planlint linter ${libraries}/.. ../libexec/planlint/lib)
endif()

# What runs inside Spark. The binary finds it beside its own folder. The jars are there if Maven has built them.
install(DIRECTORY python/planlint_spark DESTINATION ${root}/share/planlint/python COMPONENT linter
        PATTERN __pycache__ EXCLUDE)
set(jars ${PROJECT_SOURCE_DIR}/build/share/planlint)
install(FILES ${jars}/planlint.jar ${jars}/planlint-delta.jar DESTINATION ${root}/share/planlint
        COMPONENT linter OPTIONAL)

if(SKBUILD)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env PLANLINT_NO_APT=1 ${PROJECT_SOURCE_DIR}/scripts/maven package
                  RESULT_VARIABLE status)
  if(status EQUAL 3)
    message(WARNING "With no Maven, this wheel judges saved plans but cannot check jobs.")
  elseif(NOT status EQUAL 0)
    message(FATAL_ERROR "The jar could not be built.")
  endif()
  install(TARGETS planlint DESTINATION ${SKBUILD_SCRIPTS_DIR})
  return()
endif()

install(TARGETS planlint DESTINATION bin COMPONENT linter)
install(DIRECTORY schemas DESTINATION share/planlint COMPONENT linter)
install(FILES LICENSE packaging/NOTICE CHANGELOG.md DESTINATION share/doc/planlint COMPONENT linter)
install(DIRECTORY docs/ DESTINATION share/doc/planlint COMPONENT linter)

function(planlint_completion shell path)
  set(script ${PROJECT_BINARY_DIR}/completions/${shell})
  get_filename_component(folder ${path} DIRECTORY)
  get_filename_component(name ${path} NAME)
  install(CODE "
    file(MAKE_DIRECTORY [[${PROJECT_BINARY_DIR}/completions]])
    execute_process(COMMAND [[$<TARGET_FILE:planlint>]] completions ${shell} OUTPUT_FILE [[${script}]]
                    COMMAND_ERROR_IS_FATAL ANY)" COMPONENT linter)
  install(FILES ${script} DESTINATION ${folder} RENAME ${name} COMPONENT linter)
endfunction()
planlint_completion(bash share/bash-completion/completions/planlint)
planlint_completion(zsh share/zsh/vendor-completions/_planlint)
planlint_completion(fish share/fish/vendor_completions.d/planlint.fish)

if(TARGET planlint-data)
  planlint_bundle(planlint-data data ${PLANLINT_ARROW_PREFIX} lib)
  if(EXISTS ${PLANLINT_ARROW_PREFIX}/__init__.py)
    # A path that CMake rewrites on installing ends in an empty entry until then, which means the current folder.
    set_target_properties(planlint-data PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
    file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    file(CREATE_LINK ${PLANLINT_ARROW_PREFIX} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/lib SYMBOLIC)
  endif()
  install(CODE "planlint_add_licences([[${root}]] [[${planlint_data_compiled_in}]])" COMPONENT data)
  install(TARGETS planlint-data DESTINATION libexec/planlint COMPONENT data)
endif()

set(CPACK_GENERATOR TGZ)
if(NOT APPLE)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_CONTACT "The planlint authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_BUILD_FOLDER ${PROJECT_BINARY_DIR})
string(TOLOWER ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PLATFORM)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/packaging/flavour.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_COMPRESSION_TYPE gzip)
include(CPack)
