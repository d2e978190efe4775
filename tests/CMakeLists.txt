find_package(doctest REQUIRED)

# Each test file has helpers of its own, and optimising them would take longer than running them.
set(CMAKE_UNITY_BUILD OFF)
add_compile_options(-O0)

# Tests run from the project's root, so that they name fixtures as a user would.
add_library(planlint_test_main STATIC main.cpp)
target_include_directories(planlint_test_main PUBLIC .)
target_link_libraries(planlint_test_main PUBLIC doctest::doctest ${below})

# A program per folder, so that one can be built and run alone.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
if(NOT TARGET planlint_execute)
  list(REMOVE_ITEM folders execute)
endif()
foreach(folder ${folders})
  set(sources ${test_sources})
  list(FILTER sources INCLUDE REGEX "^${folder}/")
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE planlint_test_main $<$<STREQUAL:${folder},execute>:planlint_execute>)
  set_target_properties(${folder}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${folder} COMMAND ${folder}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
