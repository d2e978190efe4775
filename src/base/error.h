#pragma once

#include <stdexcept>
#include <string>

namespace planlint {

/// Something that the user gave us cannot be used. `what()` is the cause.
class InputError : public std::runtime_error {
 public:
  /// Code that sees only text leaves `file` empty for its caller to fill in. Line 0 means the whole file.
  InputError(std::string file, int line, const std::string& cause, std::string help = "")
      : std::runtime_error(cause), file(std::move(file)), line(line), help(std::move(help)) {}

  std::string file;
  int line;
  std::string help;
};

}  // namespace planlint
