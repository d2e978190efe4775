#include "base/text.h"
#include "rules/rule_settings.h"
#include "rules/table_search.h"

namespace planlint {

bool same_table(std::string_view a, std::string_view b) { return one_ends_the_other(a, b, '.'); }

std::vector<NodeId> JoinPin::joins_in(const Plan& plan) const {
  const auto scans = [](const Scan& scan, std::string_view wanted) {
    return same_table(scan.table.empty() ? scan.short_name() : scan.table, wanted);
  };
  TableSearch first(plan, [&](const Scan& scan) { return scans(scan, tables.front()); });
  TableSearch second(plan, [&](const Scan& scan) { return scans(scan, tables.back()); });
  TableSearch others(plan, [&](const Scan& scan) { return !scans(scan, tables.front()); });
  const auto holds = [&](NodeId one, NodeId other) {
    return first.finds(one) && (tables.size() == 1 ? !others.finds(one) : second.finds(other));
  };
  std::vector<NodeId> joins;
  for (NodeId id = 0; id < plan.size(); ++id) {
    const std::vector<NodeId>& sides = plan[id].children;
    if (plan[id].op != Op::Join || sides.size() != 2) continue;
    if (tables.empty() || holds(sides[0], sides[1]) || holds(sides[1], sides[0])) joins.push_back(id);
  }
  return joins;
}

}  // namespace planlint
