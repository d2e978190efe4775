#include <algorithm>

#include "base/text.h"
#include "rules/rule_settings.h"

namespace planlint {

bool same_table(std::string_view a, std::string_view b) {
  if (a.size() < b.size()) std::swap(a, b);
  const size_t extra = a.size() - b.size();
  return equals_ignoring_case(a.substr(extra), b) && (extra == 0 || a[extra - 1] == '.');
}

bool JoinPin::names(const Plan& plan, NodeId join) const {
  if (plan[join].op != Op::Join || plan[join].children.size() != 2) return false;
  if (tables.empty()) return true;
  const std::vector<std::string> left = tables_below(plan, plan[join].children[0], SIZE_MAX);
  const std::vector<std::string> right = tables_below(plan, plan[join].children[1], SIZE_MAX);
  const auto reads = [&](const std::vector<std::string>& side, const std::string& wanted) {
    return std::ranges::any_of(side, [&](const std::string& table) { return same_table(table, wanted); });
  };
  const auto holds = [&](const std::vector<std::string>& one, const std::vector<std::string>& other) {
    return reads(one, tables[0]) && (tables.size() == 1 ? one.size() == 1 : reads(other, tables[1]));
  };
  return holds(left, right) || holds(right, left);
}

}  // namespace planlint
