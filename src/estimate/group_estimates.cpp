#include <cmath>

#include "estimate/expressions.h"
#include "estimate/functions.h"
#include "estimate/joint/regroup.h"
#include "estimate/operator_estimates.h"

namespace planlint {
namespace {

/// Whoever groups by so many columns drops duplicates of whole rows, which are few.
constexpr int kKeysOfWholeRow = 8;

struct Groups {
  std::optional<double> count;
  std::optional<double> upper;
};

bool is_grouping_id(const Column& key) { return key.name == "spark_grouping_id" || key.name == "gid"; }

/// The values of a key, with null as one. A key of unknown count whose table has under a tenth of the rows is
/// assumed to have them all.
std::optional<double> group_values(const Column& key, const Relation& input) {
  std::optional<double> values = input.distinct(key);
  const std::optional<double> most = least(key.bounds.distinct, key.origin.table_rows);
  if (!values && most && input.rows.value > 10 * *most) values = most;
  return plus(values, key.nulls.fraction > 0 && key.nulls.fraction < 1 ? 1 : 0);
}

/// Assumes that the keys are independent, but that those of one table have no more combinations than it has
/// rows. Each row then draws one of the combinations at random.
Groups count_combinations(std::span<const Column> keys, Relation& input) {
  const std::optional<double> rows = input.rows.value;
  std::unordered_map<std::string_view, double> by_table;
  Groups groups{1, 1};
  double most = 1;
  int unknown_keys = 0;
  for (const Column& key : keys) {
    groups.upper = times(groups.upper, key.bounds.distinct);
    if (is_grouping_id(key)) continue;  // The nulls of the other keys tell it.
    const std::optional<double> values = group_values(key, input);
    if (!values) {
      input.doubts.note_guess(key.origin);
      ++unknown_keys;
      continue;
    }
    double& combinations = by_table.try_emplace(key.origin.table, 1).first->second;
    const std::optional<double> table_rows = key.origin.table.empty() ? std::nullopt : key.origin.table_rows;
    combinations = std::max(*values, *least(times(combinations, values), table_rows));
    most = std::max(most, *values);
  }
  for (const auto& [table, combinations] : by_table) groups.count = times(groups.count, combinations);
  if (rows) {
    const double drawn = *groups.count * -std::expm1(-*rows / *groups.count);
    groups.count = std::min(*rows, std::max(drawn, most));
  }
  // The known keys give a floor and the rows a ceiling, and their geometric mean is off by the least factor.
  if (unknown_keys > 0)
    groups.count = rows && most > 1 ? std::optional(std::sqrt(*groups.count * *rows)) : std::nullopt;
  if (unknown_keys >= kKeysOfWholeRow) groups.count = rows;
  groups.upper = least(groups.upper, input.rows.upper);
  return groups;
}

/// A rollup, a cube or several DISTINCTs group each copy of the rows by keys of its own.
Groups count_grouping_sets(std::span<const Column> keys, Relation& input) {
  const std::optional<double> rows_per_set =
      times(input.rows.value, 1 / static_cast<double>(input.grouping_sets.size()));
  Groups total{0, input.rows.upper};
  for (const std::vector<int64_t>& left_out : input.grouping_sets) {
    std::vector<Column> set;
    for (const Column& key : keys) {
      if (!is_grouping_id(key) && std::ranges::count(left_out, key.id) == 0) set.emplace_back(key).nulls = {};
    }
    const std::optional<double> count = count_combinations(set, input).count;
    total.count = count ? plus(total.count, least(count, rows_per_set)) : std::nullopt;
  }
  return total;
}

/// How many different keys the rows have.
Groups count_groups(std::span<const Column> keys, Relation& input) {
  if (input.is_unique_on(keys)) return {input.rows.value, input.rows.upper};
  const bool by_sets = !input.grouping_sets.empty() && std::ranges::any_of(keys, is_grouping_id);
  if (by_sets) return count_grouping_sets(keys, input);
  Groups groups = count_combinations(independent_keys(keys, input), input);
  if (groups.count > 1) groups.count = std::max(1.0, *least(groups.count, most_groups(keys, input)));
  return groups;
}

std::optional<double> rows_per_group(const Relation& input, std::optional<double> groups) {
  return input.rows.value && groups > 0 ? std::optional(*input.rows.value / *groups) : std::nullopt;
}

/// What `over(function, window)` gives each row.
Column window_column(const Expr& function, const Window& window, Relation& relation) {
  if (function.is(Fn::PercentRank) || function.is(Fn::CumeDist)) return uniform(0, 1, TypeKind::Double);
  if (function.is(Fn::Ntile) && literal_number(function.args[0]))
    return uniform(1, *literal_number(function.args[0]), TypeKind::Int);
  if (!function.has(kRanks)) return aggregate_column(function, relation, std::nullopt);

  std::vector<Column> keys = columns_of(window.partition, relation);
  std::vector<Column> order;
  for (const Expr& part : window.order)
    order.push_back(column_of(part.has(kSortOrder) ? part.args[0] : part, relation));
  const std::optional<double> partitions = count_groups(keys, relation).count;
  std::optional<double> tied = 1;
  if (!function.is(Fn::RowNumber) &&
      std::ranges::all_of(order, [](const Column& key) { return key.distinct.count.has_value(); })) {
    keys.insert(keys.end(), order.begin(), order.end());
    tied = rows_per_group(relation, count_groups(keys, relation).count);
  }
  const double rows_per_rank = times(partitions, tied.value_or(1)).value_or(0);
  const std::optional<double> ranks = rows_per_group(relation, rows_per_rank);
  return {.type = {TypeKind::Int}, .distinct = {ranks, ranks}, .rows_per_rank = rows_per_rank};
}

/// The rows in which a key is null or filled make no more groups than the other keys have combinations.
void keep_one_null_for_each_group(std::span<Column> keys, const Groups& groups, const Relation& input) {
  if (!(groups.count > 0) || !input.grouping_sets.empty()) return;
  std::optional<double> combinations = 1;
  for (const Column& key : keys) combinations = times(combinations, group_values(key, input));
  for (Column& key : keys) {
    const double others = keys.size() == 1 ? 1
                          : combinations   ? *combinations / *group_values(key, input)
                                           : kHuge;
    for (double* fraction : {&key.nulls.fraction, &key.nulls.filled_fraction}) {
      if (*fraction > 0 && *fraction < 1)
        *fraction = std::min(keys.size() == 1 ? 1 : *fraction, others / *groups.count);
    }
  }
}

/// An aggregate adds no rows, so where its groups are unknown those of its input are a ceiling.
Figure aggregate_rows(const Groups& groups, const Figure& input) {
  Figure rows{.lower = std::min(1.0, input.lower), .upper = groups.upper, .source = input.source};
  if (groups.count || input.value)
    rows.value = least(groups.count ? groups.count : input.value, groups.upper);
  if (!groups.count) {
    rows.source = Source::Ceiling;
  } else if (!input.value) {
    rows.source = groups.upper ? Source::Plan : Source::Statistics;
  } else if (input.source == Source::Ceiling && groups.count < *input.value / 2) {
    rows.source = Source::Statistics;  // The keys decide, and not the rows.
  }
  return rows;
}

}  // namespace

void apply_aggregate(const Node& node, Relation& relation) {
  const Aggregate& aggregate = *node.as<Aggregate>();
  std::vector<Column> columns = columns_of(aggregate.keys, relation);
  const bool global = aggregate.keys_printed && aggregate.keys.empty();
  const Groups groups = global                   ? Groups{1, 1}
                        : aggregate.keys_printed ? count_groups(columns, relation)
                                                 : Groups{.upper = relation.rows.upper};

  keep_one_null_for_each_group(columns, groups, relation);
  std::vector<int64_t> unique_key;
  for (Column& key : columns) recount_values(key, relation);
  Joint joint = grouped_joint(columns, relation, groups.count);
  for (Column& key : columns) {
    const Place place = key.place;
    key = reweighted(key);
    key.place = place;
    key.distinct.count = columns.size() == 1 ? groups.count : relation.distinct(key);
    unique_key.push_back(key.id);
  }
  double widest = 0;
  for (size_t i = 0; i < aggregate.functions.size(); ++i) {
    Column result =
        aggregate_column(aggregate.functions[i], relation, rows_per_group(relation, groups.count));
    // A merging step names the original columns, which only the first step has.
    const size_t earlier = aggregate.keys.size() + i;
    if (relation.holds_partial_results && earlier < relation.columns().size() &&
        relation.columns()[earlier].name == result.name)
      result = relation.columns()[earlier];
    if (!aggregate.partial && i < aggregate.attributes.size()) result.id = aggregate.attributes[i].id;
    widest = std::max(widest, result.width);
    columns.push_back(result);
  }

  const Figure input = relation.rows;
  relation.set_columns(std::move(columns));
  relation.joint = std::move(joint);
  if (aggregate.keys.size() > 1 && !relation.holds_partial_results)
    relation.doubts.error.add(kErrorOfIndependence, LikelyError::Remedy::Run);
  relation.columns_known = aggregate.keys_printed;
  relation.unnamed_width = widest;
  relation.rows = global ? exactly(1, Source::Plan) : aggregate_rows(groups, input);
  relation.unique_key = std::ranges::count(unique_key, -1) == 0 ? unique_key : std::vector<int64_t>();
  relation.grouping_sets.clear();
  relation.holds_partial_results = aggregate.partial;
  if (aggregate.partial) {
    relation.rows.upper = global ? std::nullopt : input.upper;  // Each partition has groups of its own.
  } else if (!node.output.empty()) {
    apply_projection(node.output, relation);
  }
}

void apply_window(const Node& node, Relation& relation) {
  const Window* window = node.as<Window>();
  std::vector<Column> results;
  for (const Expr& named : node.expressions) {
    const bool understood = window != nullptr && named.kind == ExprKind::Alias && named.args[0].is(Fn::Over);
    Column result = understood ? window_column(named.args[0].args[0], *window, relation) : Column{};
    result.id = named.id;
    result.name = named.text;
    results.push_back(result);
  }
  relation.append(results);
}

}  // namespace planlint
