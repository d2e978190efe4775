# A conda prefix also holds other builds of RE2, zstd and nlohmann/json. Only the headers of Arrow and
# OpenSSL may be seen.
set(arrow_headers ${CMAKE_CURRENT_BINARY_DIR}/arrow-headers)
file(REMOVE_RECURSE ${arrow_headers})
file(MAKE_DIRECTORY ${arrow_headers})
foreach(folder arrow parquet openssl)
  if(EXISTS ${PLANLINT_ARROW_PREFIX}/include/${folder})
    file(CREATE_LINK ${PLANLINT_ARROW_PREFIX}/include/${folder} ${arrow_headers}/${folder} SYMBOLIC)
  endif()
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(planlint_execute STATIC ${sources})
target_include_directories(planlint_execute SYSTEM PUBLIC ${arrow_headers})
target_link_libraries(planlint_execute PUBLIC ${below})

# Its loops over columns gain from the vectoriser.
target_compile_options(planlint_execute PRIVATE $<$<CONFIG:Release>:-O3>)

# A wheel has its libraries at the top, and only under names with a version.
foreach(name parquet arrow_compute arrow)
  file(GLOB versioned RELATIVE ${PLANLINT_ARROW_PREFIX} ${PLANLINT_ARROW_PREFIX}/lib${name}.so.*)
  find_library(${name}_found NAMES ${name} ${versioned} PATHS ${PLANLINT_ARROW_PREFIX} PATH_SUFFIXES lib
               NO_DEFAULT_PATH NO_CACHE REQUIRED)
  target_link_libraries(planlint_execute PUBLIC ${${name}_found})
endforeach()

# For md5 and sha. Other builds of Arrow load an OpenSSL anyway, but the wheel keeps its own private.
find_library(crypto_found crypto PATHS ${PLANLINT_ARROW_PREFIX}/lib NO_DEFAULT_PATH NO_CACHE)
if(NOT crypto_found)
  find_library(crypto_STATIC_LIBRARY libcrypto.a REQUIRED)
  set(crypto_found ${crypto_STATIC_LIBRARY})
  set(planlint_data_compiled_in ${crypto_found} PARENT_SCOPE)
endif()
target_link_libraries(planlint_execute PUBLIC ${crypto_found})

# Our static libraries stay private, or Arrow would call our RE2 in place of its own. What Arrow needs of the
# C++ library comes from its prefix at run time.
target_link_options(planlint_execute INTERFACE "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL,--allow-shlib-undefined>")

# Arrow's headers take longer to compile than most of our files, so each folder is compiled as one.
set_target_properties(planlint_execute PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

add_executable(planlint-data main.cpp)
target_link_libraries(planlint-data PRIVATE planlint_execute)

# GNU ld refuses to hide a static library's symbol that Arrow also takes from its own copy of that library.
if(PLANLINT_STATIC OR NOT PLANLINT_ARROW_PREFIX IN_LIST CMAKE_PREFIX_PATH)
  find_program(DATA_LINKER NAMES ld.gold ld.mold ld.lld REQUIRED)
  cmake_path(GET DATA_LINKER EXTENSION linker)
  string(REPLACE "." "-fuse-ld=" linker ${linker})
  target_link_options(planlint_execute INTERFACE ${linker})
endif()
