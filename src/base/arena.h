#pragma once

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace planlint {

/// Storage that is freed all at once, so that a plan's many small parts cost no allocation each.
class Arena {
 public:
  template <class T>
  std::span<const T> copy(std::span<const T> items) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (items.empty()) return {};
    T* stored = static_cast<T*>(memory_.allocate(items.size_bytes(), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), stored);
    return {stored, items.size()};
  }

  std::string_view copy_text(std::string_view text) {
    const std::span<const char> stored = copy(std::span<const char>(text));
    return {stored.data(), stored.size()};
  }

  /// Takes over a large text without copying it.
  std::string& adopt(std::string text) {
    return *texts_.emplace_back(std::make_unique<std::string>(std::move(text)));
  }

 private:
  std::pmr::monotonic_buffer_resource memory_{4096};
  std::vector<std::unique_ptr<std::string>> texts_;
};

}  // namespace planlint
