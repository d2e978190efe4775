#include "read/text/catalyst_sizes.h"

#include <algorithm>

#include "base/text.h"
#include "read/operators/expression_parser.h"
#include "read/operators/operator_reader.h"
#include "read/operators/operator_table.h"

namespace planlint {

void CatalystSizes::read_line(std::string_view line, Arena& arena) {
  line.remove_prefix(std::min(line.find_first_not_of(" :+-"), line.size()));
  const std::string_view name = operator_name(line);
  if (!contains(name, "Relation") || name == "InMemoryRelation") return;
  const Measured size = printed_statistics(line);
  if (!size.rows && !size.bytes) return;
  by_table_.emplace(trim(before(line.substr(name.size()), "[")), size);
  const size_t open = line.rfind('[', line.find('#'));
  if (open == std::string_view::npos) return;
  for (const Expr& column : parse_columns(line.substr(open), arena)) {
    if (column.is_column()) by_column_.emplace(column.id, size);
  }
}

void CatalystSizes::apply_to(Plan& plan) const {
  if (by_table_.empty()) return;
  for (Node& node : plan.nodes) {
    Scan* scan = node.as<Scan>();
    const Measured* size = nullptr;
    if (!node.output.empty() && by_column_.contains(node.output[0].id)) {
      size = &by_column_.at(node.output[0].id);
    } else if (scan != nullptr && !scan->table.empty() && by_table_.contains(scan->table)) {
      size = &by_table_.at(scan->table);
    }
    if (size == nullptr) continue;
    if (scan != nullptr) {
      scan->catalyst_rows = size->rows;
      scan->catalyst_bytes = size->bytes;
    } else if (node.op == Op::LocalScan && size->rows) {
      node.details = Range{.end = static_cast<int64_t>(std::clamp(*size->rows, 0.0, 1e18))};
    }
  }
}

}  // namespace planlint
