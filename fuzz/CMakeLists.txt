add_library(fuzz_targets STATIC EXCLUDE_FROM_ALL targets.cpp)
target_include_directories(fuzz_targets PUBLIC .)
target_link_libraries(fuzz_targets PUBLIC planlint_settings)

if(PLANLINT_FUZZ)
  add_executable(fuzzer main.cpp)
  target_link_libraries(fuzzer PRIVATE fuzz_targets -fsanitize=fuzzer)
endif()

# tests/fuzz replays what fuzzing has found.
if(TARGET fuzz_test)
  target_link_libraries(fuzz_test PRIVATE fuzz_targets)
endif()
