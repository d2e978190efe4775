#include "execute/join/axis.h"

#include <algorithm>

#include "execute/columns/cast.h"
#include "execute/columns/types.h"

namespace planlint {

bool OrdinalAxis::takes(const TypePtr& type) { return has_ordinals(type) || is_text(type); }

OrdinalAxis::OrdinalAxis(ArrayPtr values) : values_(std::move(values)) {
  if (is_text(type())) {
    for (const auto text : *as_texts(values_)) sorted_texts_.push_back(text.value_or(""));
    std::ranges::sort(sorted_texts_);
    sorted_texts_.erase(std::unique(sorted_texts_.begin(), sorted_texts_.end()), sorted_texts_.end());
  }
  positions_ = place(values_);
}

std::shared_ptr<arrow::Int64Array> OrdinalAxis::place(const ArrayPtr& values) const {
  if (!is_text(type())) return ordinals(values);
  // A text of the build side gets an odd position, and one between two of them an even one.
  return as_longs(transform<arrow::Int64Type>(*as_texts(values), arrow::int64(), [&](std::string_view text) {
    const auto at = std::ranges::lower_bound(sorted_texts_, text);
    return int64_t{2 * (at - sorted_texts_.begin()) + (at != sorted_texts_.end() && *at == text)};
  }));
}

void OrdinalAxis::narrow(Vec<Stretch>& stretches, Fn relation, const ArrayPtr& probe_values) const {
  const auto limits = place(probe_values);
  const bool upper = relation == Fn::Less || relation == Fn::LessOrEqual;
  const int64_t step = relation == Fn::Less ? -1 : relation == Fn::Greater ? 1 : 0;
  for (size_t row = 0; row < stretches.size(); ++row) {
    Stretch& stretch = stretches[row];
    int64_t limit = 0;
    if (limits->IsNull(row) || __builtin_add_overflow(limits->Value(row), step, &limit)) {
      stretch = {1, 0};
    } else if (upper) {
      stretch.high = std::min(stretch.high, limit);
    } else {
      stretch.low = std::max(stretch.low, limit);
    }
  }
}

}  // namespace planlint
