#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "plan/plan.h"

namespace planlint {

/// Tells which operators get rows from a scan that passes a test. All questions together take one pass over
/// the plan, so it may be asked of every operator.
class TableSearch {
 public:
  TableSearch(const Plan& plan, std::function<bool(const Scan&)> test)
      : plan_(plan), test_(std::move(test)), found_(plan.size()) {}

  bool finds(NodeId id) {
    if (const std::optional<bool> known = found_[id]) return *known;
    found_[id] = false;  // In a damaged plan, reuse could lead back here.
    const Node& node = plan_[id];
    const Scan* scan = node.as<Scan>();
    bool found = (scan != nullptr && test_(*scan)) || (node.reuses != kNoNode && finds(node.reuses));
    for (const NodeId child : node.children) found = found || finds(child);
    found_[id] = found;
    return found;
  }

 private:
  const Plan& plan_;
  std::function<bool(const Scan&)> test_;
  std::vector<std::optional<bool>> found_;
};

}  // namespace planlint
