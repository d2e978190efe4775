#include "estimate/operator_estimates.h"

#include <cmath>

#include "base/text.h"
#include "estimate/columns.h"
#include "estimate/filter_estimate.h"
#include "estimate/functions.h"

namespace planlint {
namespace {

/// Of a compressed columnar file, for a table of which only the bytes are known.
constexpr double kAssumedBytesOnDiskPerRow = 32;

/// Rows typed into a job are few.
constexpr double kPresumedLocalRows = 10;

/// spark.sql.shuffle.partitions by default.
constexpr double kAssumedPartitions = 200;

Figure table_rows(const Scan& scan, const TableStatistics* table) {
  if (table != nullptr && table->rows) return exactly(*table->rows, Source::Statistics);
  const auto from_bytes = [](double bytes, Source source) {
    return Figure{.value = std::ceil(bytes / kAssumedBytesOnDiskPerRow), .source = source};
  };
  if (table != nullptr && table->bytes) return from_bytes(*table->bytes, Source::Statistics);
  // An empty table is a test's stand-in, and says nothing of production.
  if (scan.catalyst_rows > 0) return {.value = scan.catalyst_rows, .source = Source::Catalyst};
  return scan.catalyst_bytes > 0 ? from_bytes(*scan.catalyst_bytes, Source::Catalyst) : Figure{};
}

std::vector<Column> scan_columns(const Node& node, const TableStatistics* table, std::optional<double> rows) {
  const Scan& scan = *node.as<Scan>();
  const std::vector<Field> fields = parse_fields(scan.schema);
  const std::string_view table_name = table != nullptr ? std::string_view(table->name) : scan.short_name();
  std::vector<Column> columns;
  columns.reserve(node.output.size());
  const auto add = [&](const Expr& name, std::string_view type) {
    columns.push_back(table_column(name, type, table == nullptr ? nullptr : table->column(name.text), rows));
    columns.back().table = table_name;
  };
  for (const Expr& name : node.output) {
    const size_t count = name.kind == ExprKind::Omitted ? std::min<size_t>(name.id, 100'000) : 1;
    for (size_t i = 0; i < count; ++i) {
      const Field field = columns.size() < fields.size() ? fields[columns.size()] : Field{};
      if (name.kind == ExprKind::Omitted) {
        add({.text = field.name}, field.type);
      } else {
        add(name, equals_ignoring_case(field.name, name.text) ? field.type : "");
      }
    }
  }
  return columns;
}

/// A source may filter on a column that it does not give, such as a partition's.
void apply_scan_filter(const Expr& condition, const TableStatistics* table, std::optional<double> rows,
                       Relation& relation) {
  const size_t given = relation.columns().size();
  walk(condition, [&](const Expr& expr) {
    if (!expr.is_column() || expr.id == -1 || relation.find(expr.id) != nullptr) return;
    relation.append({{table_column(expr, "", table == nullptr ? nullptr : table->column(expr.text), rows)}});
  });
  apply_filter(condition, relation);
  if (relation.columns().size() > given)
    relation.set_columns(
        {relation.columns().begin(), relation.columns().begin() + static_cast<ptrdiff_t>(given)});
}

struct Groups {
  std::optional<double> count;
  std::optional<double> upper;
};

bool is_grouping_id(const Column& key) { return key.name == "spark_grouping_id" || key.name == "gid"; }

Groups count_groups(std::span<const Column> keys, Relation& input);

/// A rollup, a cube or several DISTINCTs group each copy of the rows by keys of its own.
Groups count_grouping_sets(std::span<const Column> keys, int copies, Relation& input) {
  Groups total{0, input.rows.upper};
  for (int copy = 0; copy < copies && total.count; ++copy) {
    std::vector<Column> set;
    for (const Column& key : keys) {
      if (!is_grouping_id(key) && (key.null_in_copies >> copy & 1) == 0)
        set.push_back(key), set.back().null_share = 0;
    }
    const std::optional<double> count = count_groups(set, input).count;
    total.count = count ? std::optional(*total.count + *least(count, times(input.rows.value, 1.0 / copies)))
                        : std::nullopt;
  }
  return total;
}

/// How many different keys the rows have.
Groups count_groups(std::span<const Column> keys, Relation& input) {
  const std::optional<double> rows = input.rows.value;
  const auto is_key = [&](int64_t id) { return std::ranges::find(keys, id, &Column::id) != keys.end(); };
  if (!input.unique_key.empty() && std::ranges::all_of(input.unique_key, is_key))
    return {rows, input.rows.upper};

  const auto grouping_id = std::ranges::find_if(keys, is_grouping_id);
  if (grouping_id != keys.end() && grouping_id->copies > 0)
    return count_grouping_sets(keys, grouping_id->copies, input);

  // The columns of one table have no more combinations than it has rows.
  std::unordered_map<std::string_view, double> by_table;
  Groups groups{1, 1};
  double most = 1;
  for (const Column& key : keys) {
    groups.upper = times(groups.upper, key.max_distinct);
    if (is_grouping_id(key)) continue;  // The nulls of the other keys tell it.
    std::optional<double> values = input.distinct(key);
    if (!values && rows > times(least(key.max_distinct, key.table_rows), 10) &&
        least(key.max_distinct, key.table_rows))
      values = least(key.max_distinct, key.table_rows);
    if (!values) {
      input.note_guess(key);
      groups.count.reset();
      continue;
    }
    const double with_null = *values + (key.null_share > 0 && key.null_share < 1 ? 1 : 0);
    double& combinations = by_table.try_emplace(key.table, 1).first->second;
    combinations = std::max(with_null, *least(std::min(kHuge, combinations * with_null),
                                              key.table.empty() ? std::nullopt : key.table_rows));
    most = std::max(most, with_null);
  }
  for (const auto& [table, combinations] : by_table) groups.count = times(groups.count, combinations);
  if (groups.count && rows) {
    const double drawn = *groups.count * -std::expm1(-*rows / *groups.count);
    groups.count = std::min(*rows, std::max(drawn, most));
  }
  if (!groups.count && rows && most >= *rows / 2) groups.count = rows;  // One key alone is nearly unique.
  groups.upper = least(groups.upper, input.rows.upper);
  return groups;
}

std::optional<double> rows_per_group(const Relation& input, std::optional<double> groups) {
  return input.rows.value && groups > 0 ? std::optional(*input.rows.value / *groups) : std::nullopt;
}

void multiply_rows(Relation& relation, double copies) {
  relation.rows = transformed(relation.rows, [&](double rows) { return rows * copies; });
  relation.unique_key.clear();
}

/// toJSON leaves out an Expand's projections, but its columns keep their names.
void apply_unlisted_expand(const Node& node, Relation& relation) {
  constexpr double kAssumedCopies = 3;
  std::vector<Column> columns;
  for (const Expr& name : node.output) {
    const auto source = std::ranges::find(relation.columns(), last_name(name.text), &Column::name);
    columns.push_back(source == relation.columns().end()
                          ? Column{}
                          : mixed(*source, {.null_share = 1}, 1 / kAssumedCopies));
  }
  multiply_rows(relation, kAssumedCopies);
  relation.rows.lower /= kAssumedCopies;
  relation.rows.upper.reset();
  relation.guessed = true;
  relation.set_columns(std::move(columns));
  relation.rename(node.output);
}

}  // namespace

Relation estimate_scan(const Node& node, const TableStatistics* table) {
  const Scan& scan = *node.as<Scan>();
  Relation relation;
  relation.rows = table_rows(scan, table);
  const std::optional<double> rows = relation.rows.value;
  relation.set_columns(scan_columns(node, table, rows));
  relation.columns_known = !node.output.empty() || scan.schema == "struct<>";
  if (!node.output.empty() && node.output.back().kind == ExprKind::Omitted)
    relation.unnamed_width = kAssumedStringWidth / 2;
  if (node.condition != nullptr) apply_scan_filter(*node.condition, table, rows, relation);
  if (scan.filters_rows)
    apply_scan_filter({.kind = ExprKind::Call, .text = "and", .args = scan.data_filters}, table, rows,
                      relation);
  if (!scan.data_filters.empty()) relation.rows.lower = 0;
  return relation;
}

Relation estimate_local_rows(const Node& node) {
  const Range* range = node.as<Range>();
  Relation relation;
  relation.rows = range != nullptr ? exactly(range->rows(), Source::Plan)
                                   : Figure{.value = kPresumedLocalRows, .source = Source::Presumed};
  relation.unnamed_width = node.op == Op::Range ? 0 : kAssumedStringWidth / 2;
  std::vector<Column> columns = columns_of(node.output, relation);
  // Simple mode does not print the column of a Range.
  if (node.name.ends_with("Range") && columns.empty()) columns.push_back({.name = "id"});
  for (Column& column : columns) {
    column.table_rows = relation.rows.value;
    if (node.op != Op::Range || range == nullptr) continue;
    column.type = {TypeKind::Long};
    column.distinct = column.domain = column.max_distinct = std::max(1.0, range->rows());
    column.min = static_cast<double>(std::min(range->start, range->end));
    column.max = std::max(*column.min, static_cast<double>(std::max(range->start, range->end)) - 1);
    column.max_degree = 1;
  }
  relation.set_columns(std::move(columns));
  return relation;
}

void apply_projection(Exprs output, Relation& relation) {
  for (const Expr& expr : output) {
    if (expr.kind == ExprKind::Alias && expr.args[0].is_column())
      std::ranges::replace(relation.unique_key, expr.args[0].id, expr.id);
  }
  relation.set_columns(columns_of(output, relation));
  relation.columns_known = relation.columns_known || !output.empty();
}

void apply_aggregate(const Node& node, Relation& relation) {
  const Aggregate& aggregate = *node.as<Aggregate>();
  std::vector<Column> columns = columns_of(aggregate.keys, relation);
  Groups groups =
      aggregate.keys_printed ? count_groups(columns, relation) : Groups{.upper = relation.rows.upper};
  const bool global = aggregate.keys_printed && aggregate.keys.empty();
  if (global) groups = {1, 1};

  std::vector<int64_t> unique_key;
  for (Column& key : columns) {
    key.forget_frequencies();
    key.distinct = columns.size() == 1 ? groups.count : relation.distinct(key);
    if (key.null_share > 0 && groups.count > 0 && columns.size() == 1)
      key.null_share = std::min(1.0, 1 / *groups.count);
    unique_key.push_back(key.id);
  }
  // A merging step names the original columns, which only the first step has.
  double widest = 0;
  for (size_t i = 0; i < aggregate.functions.size(); ++i) {
    Column result =
        aggregate_column(aggregate.functions[i], relation, rows_per_group(relation, groups.count));
    const size_t earlier = aggregate.keys.size() + i;
    if (earlier < relation.columns().size() && relation.columns()[earlier].is_partial_result &&
        relation.columns()[earlier].name == result.name) {
      result = relation.columns()[earlier];
    }
    result.is_partial_result = aggregate.partial;
    if (!aggregate.partial && i < aggregate.attributes.size()) result.id = aggregate.attributes[i].id;
    widest = std::max(widest, result.width);
    columns.push_back(result);
  }

  const Figure input = relation.rows;
  relation.set_columns(std::move(columns));
  relation.columns_known = aggregate.keys_printed;
  relation.unnamed_width = widest;
  relation.rows = {groups.count, global ? 1 : std::min(1.0, input.lower), groups.upper, input.source};
  if (global) relation.rows.source = Source::Plan;
  if (groups.count && !input.value)
    relation.rows.source = global || groups.upper ? Source::Plan : Source::Statistics;
  if (!groups.count) relation.rows.source = Source::Unknown;
  if (groups.count) relation.rows.value = least(groups.count, groups.upper);
  relation.unique_key = std::ranges::count(unique_key, -1) == 0 ? unique_key : std::vector<int64_t>();
  if (aggregate.partial) {
    relation.rows.upper = global ? std::nullopt : input.upper;  // Each partition has groups of its own.
    return;
  }
  if (!node.output.empty()) apply_projection(node.output, relation);
}

void apply_limit(const Node& node, Relation& relation) {
  const Limit& limit = *node.as<Limit>();
  Figure& rows = relation.rows;
  rows = transformed(rows, [&](double count) { return std::max(0.0, count - limit.offset); });
  if (limit.rows) {
    const double most = *limit.rows * (limit.per_partition ? kAssumedPartitions : 1);
    if (!(rows.value && rows.value <= most)) rows = {most, rows.lower, rows.upper, Source::Plan};
    rows.lower = std::min(rows.lower, *limit.rows);
    if (!limit.per_partition) rows.upper = least(rows.upper, most);
    rows.value = least(rows.value, rows.upper);
  }
  if (!node.output.empty()) apply_projection(node.output, relation);
}

void apply_union(Relation& relation, const Relation& next) {
  relation.rows = relation.rows + next.rows;
  const double share = relation.rows.value > 0 ? *next.rows.value / *relation.rows.value : 0.5;
  for (size_t i = 0; i < relation.columns().size(); ++i) {
    Column& column = relation.columns()[i];
    column =
        mixed(column, i < next.columns().size() ? next.columns()[i] : Column{.width = column.width}, share);
  }
  relation.unique_key.clear();
  relation.inherit_doubts(next);
}

void apply_expand(const Node& node, Relation& relation) {
  if (node.expressions.empty()) return apply_unlisted_expand(node, relation);
  std::vector<Column> columns;
  double copies = 0;
  for (const Expr& projection : node.expressions) {
    copies += projection.kind == ExprKind::Omitted ? static_cast<double>(projection.id) : 1;
    const std::vector<Column> copy = columns_of(projection.args, relation);
    if (columns.empty()) columns = copy;
    for (size_t i = 0; i < std::min(columns.size(), copy.size()); ++i) {
      const std::optional<double> rows = std::max(columns[i].table_rows, copy[i].table_rows);
      const uint64_t earlier = copies > 1 ? columns[i].null_in_copies : 0;
      if (copies > 1) columns[i] = mixed(columns[i], copy[i], 1 / copies);
      columns[i].table_rows = rows;
      columns[i].copies = copies <= 64 ? static_cast<int>(copies) : 0;
      columns[i].null_in_copies =
          earlier | (copies <= 64 && copy[i].null_share == 1 ? uint64_t{1} << (columns[i].copies - 1) : 0);
    }
  }
  multiply_rows(relation, copies);

  for (Column& column : columns) column.forget_frequencies();
  relation.set_columns(std::move(columns));
  relation.rename(node.output);
}

void apply_generator(const Node& node, Relation& relation) {
  const Generate& generate = *node.as<Generate>();
  const Expr& generator = node.expressions[0];
  const Expr* argument = generator.args.empty() ? nullptr : generator.args.data();
  const Column source = argument == nullptr ? Column{} : column_of(*argument, relation);
  std::optional<double> elements = source.elements;
  if (generator.text == "stack") elements = source.min;
  if (generator.text == "json_tuple" || generator.text == "replicaterows") elements = 1;
  if (!elements) relation.note_guess(source);
  const double copies = std::max(elements.value_or(kAssumedElements), generate.outer ? 1.0 : 0.0);
  const bool certain =
      argument != nullptr && elements && (argument->is_literal() || argument->is_call("array"));

  std::vector<Column> columns = columns_of(generate.kept, relation);
  for (Column& column : columns) column.max_degree = column.degree_norm = std::nullopt;
  for (const Expr& name : node.output) {
    Column made{.id = name.id,
                .name = name.text,
                .type = name.type,
                .width = name.type.known() ? 0 : std::clamp(source.width / copies - 8, 0.0, 1e6)};
    if (argument != nullptr && argument->is_call("sequence")) {
      made = source;
      made.id = name.id;
      made.elements.reset();
    } else if (argument != nullptr && argument->is_literal()) {
      made.distinct = made.domain = made.max_distinct = std::max(1.0, copies);
    }
    columns.push_back(made);
  }
  relation.set_columns(std::move(columns));
  const double input_rows = relation.rows.lower;
  multiply_rows(relation, copies);
  if (certain) return;
  relation.rows.lower = generate.outer ? input_rows : 0;
  relation.rows.upper.reset();
}

void apply_window(const Node& node, Relation& relation) {
  std::vector<Column> results;
  for (const Expr& named : node.expressions) {
    const bool understood =
        named.kind == ExprKind::Alias && named.args[0].is_call("over") && named.args[0].args.size() == 2;
    if (!understood) {
      results.push_back({.id = named.id, .name = named.text});
      continue;
    }
    const Expr& function = named.args[0].args[0];
    std::vector<Column> partition;
    for (const Expr& part : named.args[0].args[1].args) {
      const bool orders =
          part.kind == ExprKind::Call && (part.text.starts_with("asc") || part.text.starts_with("desc") ||
                                          contains(part.text, "windowframe"));
      if (!orders && !part.is_literal()) partition.push_back(column_of(part, relation));
    }
    const bool ranks = is_one_of(function.text, "row_number rank dense_rank");
    const std::optional<double> groups = ranks ? count_groups(partition, relation).count : std::nullopt;
    Column result = ranks ? Column{.type = {TypeKind::Int}, .ranked_groups = groups.value_or(0)}
                          : aggregate_column(function, relation, std::nullopt);
    result.id = named.id;
    result.name = named.text;
    results.push_back(result);
  }
  relation.append(results);
}

void apply_udfs(const Node& node, Relation& relation) {
  std::vector<Column> results;
  for (const Expr& name : node.output)
    results.push_back({.id = name.id,
                       .name = name.text,
                       .type = name.type,
                       .width = name.type.known() ? 0 : kAssumedStringWidth / 2});
  relation.append(results);
}

}  // namespace planlint
