#pragma once

#include <string_view>

#include "base/text.h"
#include "plan/plan.h"

namespace planlint {

/// Lines and columns of places in a text. Ask for them from front to back: then all cost one pass.
class Positions {
 public:
  explicit Positions(std::string_view text, int first_line = 1) : done_(text.data()), span_{first_line, 1} {}

  Span of(const char* place) {
    std::string_view passed(done_, place);
    for (size_t end = passed.find('\n'); end != std::string_view::npos; end = passed.find('\n')) {
      passed.remove_prefix(end + 1);
      span_ = {span_.line + 1, 1};
    }
    span_.column += count_code_points(passed);
    done_ = place;
    return span_;
  }

 private:
  const char* done_;
  Span span_;
};

}  // namespace planlint
