// libFuzzer's entry. $FUZZ_TARGET names the target, so that the project is linked once for all of them.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "targets.h"

namespace {

const planlint::FuzzTarget& chosen_target() {
  const char* name = std::getenv("FUZZ_TARGET");
  const auto targets = planlint::fuzz_targets();
  const auto found =
      std::ranges::find(targets, std::string_view(name != nullptr ? name : ""), &planlint::FuzzTarget::name);
  if (found == targets.end()) throw std::invalid_argument("set FUZZ_TARGET to a name in fuzz/targets.cpp");
  return *found;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const planlint::FuzzTarget& target = chosen_target();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
