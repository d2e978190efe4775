#include "estimate/key_facts.h"

#include <cmath>
#include <functional>

#include "base/text.h"
#include "estimate/expressions.h"
#include "estimate/functions.h"

namespace planlint {
namespace {

/// A value stands out with this many times the rows of an average one.
constexpr double kStandsOut = 10;

/// Assumes that the keys are independent.
HotKey hottest_key(Exprs keys, const JoinSide& side) {
  using enum HotKey::Cause;
  HotKey hot{.fraction = 1};
  size_t place = 0;
  for (size_t index = 0; index < side.keys.size(); ++index) {
    const Column& key = side.keys[index];
    const bool null_safe = starts_null_safe_key(keys, place);
    place += null_safe ? 2 : 1;
    const double present = std::max(0.0, 1 - key.nulls.fraction - key.nulls.filled_fraction);
    const double average = present / std::max(1.0, side.relation.distinct(key).value_or(INFINITY));
    const double common = present * key.frequencies.hot_fraction;
    const auto [fraction, cause] =
        std::max({std::pair(average, FewValues),
                  {common, common >= kStandsOut * average || common > 0.5 ? Value : FewValues},
                  {key.nulls.filled_fraction, null_safe ? Null : Default},
                  {key.nulls.fraction, Null}});
    hot.fraction *= fraction;
    if (fraction > 0 && cause > hot.cause) hot = {cause, hot.fraction, index};
  }
  return side.relation.is_unique_on(side.keys) ? HotKey{} : hot;
}

/// What an operator with one input groups or distributes its rows by.
std::vector<Expr> keys_of(const Node& node) {
  Exprs keys;
  if (const Aggregate* aggregate = node.as<Aggregate>()) keys = aggregate->keys;
  if (const Window* window = node.as<Window>()) keys = window->partition;
  if (const Partitioning* partitioning = node.as<Partitioning>()) keys = partitioning->keys;
  std::vector<Expr> bare;
  for (const Expr& key : keys) bare.push_back(key.has(kSortOrder) ? key.args[0] : key);
  return bare;
}

const Column* column_named(std::string_view name, const Relation& relation) {
  const auto found = std::ranges::find_if(
      relation.columns(), [&](const Column& column) { return equals_ignoring_case(column.name, name); });
  return found == relation.columns().end() ? nullptr : &*found;
}

/// A write to a catalog's table may only name its partition columns, or leave them to the statistics.
std::vector<Expr> partition_columns(const Write& write, const Relation& input, const Statistics& statistics) {
  std::vector<Expr> columns(write.partition_columns.begin(), write.partition_columns.end());
  const TableStatistics* table = columns.empty() ? statistics.find(write.target, write.target) : nullptr;
  for (const std::string& name :
       table != nullptr ? std::span(table->partitioned_by) : std::span<const std::string>())
    columns.push_back({.kind = ExprKind::Column, .text = name});
  for (Expr& column : columns) {
    const Column* named = input.find(column.id) == nullptr ? column_named(column.text, input) : nullptr;
    if (named != nullptr) column.id = named->id;
  }
  return columns;
}

/// The functions of a window whose frame has no start, and so grows to the whole partition.
std::vector<Expr> whole_partition_functions(const Node& window) {
  const auto is_open = [](const Expr& part) { return part.is(Fn::UnboundedPreceding); };
  std::vector<Expr> functions;
  for (const Expr& each : window.expressions) {
    if (each.kind == ExprKind::Alias && each.args[0].is(Fn::Over) && has_part(each, is_open))
      functions.push_back(each.args[0].args[0]);
  }
  return functions;
}

std::optional<double> collected_bytes(Exprs functions, const HotKey& hot, const Relation& input) {
  const std::optional<double> rows = times(input.rows.value, hot.fraction);
  std::optional<double> most;
  for (const Expr& function : functions) {
    if (!rows || !function.has(kCollects) || function.step == AggregateStep::Merge || function.args.empty())
      continue;
    const Column value = column_of(function.args[0], input);
    if (function.is(Fn::CollectSet) && !value.distinct.count) continue;
    most = std::max(most, {aggregate_column(function, input, *rows * (1 - value.nulls.fraction)).width});
  }
  return most;
}

KeyFacts key_facts(Exprs keys, const JoinSide& side) {
  return {.columns = side.keys,
          .distinct = side.relation.rows.value ? side.distinct.count : std::nullopt,
          .max_degree = side.max_degree,
          .null_fraction = 1 - side.matchable,
          .is_unique = side.has_unique_key || side.max_degree == 1,
          .hot = hottest_key(keys, side)};
}

}  // namespace

std::optional<OperatorKeys> operator_keys(const Node& node, const Relation& input,
                                          const Statistics& statistics) {
  const Write* write = node.as<Write>();
  const Aggregate* aggregate = node.as<Aggregate>();
  const std::vector<Expr> exprs =
      write != nullptr ? partition_columns(*write, input, statistics) : keys_of(node);
  const Window* window = node.as<Window>();
  if (exprs.empty() && window == nullptr && (aggregate == nullptr || !aggregate->keys_printed))
    return std::nullopt;
  OperatorKeys keys{{key_facts(exprs, {input, exprs})}};
  if (window != nullptr && !window->order.empty()) keys.order = column_of(window->order[0].args[0], input);
  if (aggregate != nullptr && !input.holds_partial_results)
    keys.collected_bytes = collected_bytes(aggregate->functions, keys.inputs[0].hot, input);
  if (window != nullptr)
    keys.collected_bytes = collected_bytes(whole_partition_functions(node), keys.inputs[0].hot, input);
  return keys;
}

std::optional<OperatorKeys> partition_keys(const Scan& scan, const TableStatistics* table,
                                           const Relation& output) {
  KeyFacts partitions;
  if (table == nullptr || table->partitioned_by.empty()) {
    partitions.columns = columns_of(scan.partition_columns, output);
  } else {
    for (const std::string& name : table->partitioned_by) {
      const ColumnStatistics* column = table->column(name);
      partitions.columns.push_back({.name = name,
                                    .type = column == nullptr ? Type{} : parse_type(column->type),
                                    .width = column == nullptr ? 0 : column->avg_length.value_or(0)});
    }
  }
  return partitions.columns.empty() ? std::nullopt : std::optional(OperatorKeys{{std::move(partitions)}});
}

OperatorKeys join_keys(const Plan& plan, const Node& join, const JoinMatch& match) {
  constexpr size_t kMostColumns = 200;
  const Join& details = *join.as<Join>();
  const Relation &left = match.left.relation, &right = match.right.relation;
  OperatorKeys keys{{key_facts(details.left_keys, match.left), key_facts(details.right_keys, match.right)}};
  const Expr* condition = join.condition != nullptr ? join.condition : udf_condition(plan, join);
  if (condition != nullptr && !details.left_keys.empty()) keys.selectivity = match.pairs;
  // Sedona prints no arguments.
  const bool names_columns = condition != nullptr && has_part(*condition, std::mem_fn(&Expr::is_column));
  if (!names_columns && (details.pairwise() || condition != nullptr)) {
    for (const Side side : {Side::Right, Side::Left}) {
      const std::span<const Column> columns = (side == Side::Left ? left : right).columns();
      for (const Column& column : columns.first(std::min(kMostColumns, columns.size())))
        keys.condition.push_back({column, side});
    }
  }
  if (!names_columns) return keys;
  // A column that neither side names belongs to the one whose aggregate or Range does not print its ids.
  const bool right_hides = std::ranges::count(right.columns(), -1, &Column::id) > 0 || !right.columns_known;
  walk(*condition, [&](const Expr& expr) {
    if (!expr.is_column() || keys.condition.size() == kMostColumns) return;
    const bool on_right = right.find(expr.id) != nullptr || (right_hides && left.find(expr.id) == nullptr);
    keys.condition.push_back({column_of(expr, on_right ? right : left), on_right ? Side::Right : Side::Left});
  });
  return keys;
}

}  // namespace planlint
