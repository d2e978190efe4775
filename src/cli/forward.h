#pragma once

#include <span>

#include "cli/command.h"
#include "gate/measure.h"

// Loading Arrow takes many times longer than a whole check, so the commands that read table data live in a
// second executable, `planlint-data`. It gets the same arguments.

namespace planlint {

/// Whether the command line is `verify ...`, or `stats ...` with `--data`.
bool reads_table_data(std::span<char*> arguments);

/// Becomes `planlint-data`, from beside this executable or from ../libexec/planlint. Returns only if it
/// fails.
int forward_to_data_tools(char** argv);

constexpr const char* kDefaultMemory = "4GiB";
Option memory_option(std::string& size);

struct DataOptions {
  std::string folder;
  std::string memory = kDefaultMemory;
  double max_pairs = 2e9;
  std::string time_zone;
};

/// With no `measure`, it only stands for `verify` in the help and the completions.
Command verify_command(DataOptions& options, Measure measure = {});

}  // namespace planlint
