#include <cmath>

#include "base/text.h"
#include "estimate/expressions.h"
#include "estimate/operator_estimates.h"
#include "stats/synopsis/stored_synopsis.h"

namespace planlint {
namespace {

/// Rows typed into a job are few.
constexpr double kPresumedLocalRows = 10;

Figure table_rows(const Scan& scan, const TableStatistics* table) {
  if (table != nullptr && table->rows) {
    Figure rows = exactly(*table->rows, Source::Statistics);
    rows.lower = std::min(rows.lower, table->min_rows.value_or(rows.lower));
    return rows;
  }
  const auto from_bytes = [](double bytes, Source source) {
    return Figure{.value = std::ceil(bytes / kAssumedBytesOnDiskPerRow), .source = source};
  };
  if (table != nullptr && table->bytes) {
    return from_bytes(std::max(*table->bytes, table->min_rows.value_or(0) * kAssumedBytesOnDiskPerRow),
                      Source::Statistics);
  }
  if (table != nullptr && table->max_rows) return {.value = table->max_rows, .source = Source::Ceiling};
  // An empty table is a test's stand-in, and says nothing of production.
  if (scan.catalyst_rows > 0) return {.value = scan.catalyst_rows, .source = Source::Catalyst};
  return scan.catalyst_bytes > 0 ? from_bytes(*scan.catalyst_bytes, Source::Catalyst) : Figure{};
}

double hot_fraction(const ColumnStatistics& column, double table_rows) {
  double rows = column.max_degree.value_or(0);
  for (const HeavyValue& value : column.heavy) rows = std::max(rows, value.rows);
  const double present = std::max(1 - column.null_share.value_or(0), 1 / table_rows);
  return std::min(1.0, column.hot_share.value_or(rows / table_rows) / present);
}

/// A table's column, from its printed type and its statistics, either of which may be missing.
Column table_column(const Expr& name, std::string_view type, const TableStatistics* table,
                    std::optional<double> table_rows) {
  const ColumnStatistics* statistics = table == nullptr ? nullptr : table->column(name.text);
  if (type.empty() && statistics != nullptr) type = statistics->type;
  Column column{.id = name.id,
                .name = name.text,
                .type = type.empty() ? name.type : parse_type(type),
                .origin = {.column = name.text, .table_rows = table_rows}};
  const TypeKind kind = column.type.kind;
  if (kind == TypeKind::Boolean) column.distinct = {2, 2};
  if (kind == TypeKind::Date || kind == TypeKind::Timestamp) column.range.assumed_extent = kAssumedDays;
  column.width = !type.empty()
                     ? assumed_width(type, statistics == nullptr ? std::nullopt : statistics->avg_elements)
                 : column.type.known() ? assumed_width(name_of(column.type))
                                       : kAssumedWidth;
  if (statistics == nullptr) return column;

  if (column.width > 0 && kind != TypeKind::Decimal && statistics->avg_length)
    column.width = padded_mean(*statistics->avg_length);
  if (column.width > 0) column.width = statistics->padded_length.value_or(column.width);
  column.elements = statistics->avg_elements;
  column.nulls.fraction = statistics->null_share.value_or(0);
  if (statistics->distinct)
    column.distinct.count = column.distinct.domain = least(std::max(1.0, *statistics->distinct), table_rows);
  if (table_rows > 0)
    column.frequencies = {.statistics = statistics, .hot_fraction = hot_fraction(*statistics, *table_rows)};
  if (table->synopsis) {
    const std::vector<SynopsisColumn>& columns = table->synopsis->get().columns;
    const auto found = std::ranges::find(columns, statistics->name, &SynopsisColumn::name);
    if (found != columns.end()) column.place = {0, static_cast<int>(found - columns.begin())};
  }
  column.range.min = statistics->min;
  column.range.max = statistics->max;
  if (kind == TypeKind::Date && column.distinct.domain) column.range.assumed_extent = column.distinct.domain;
  if (statistics->quantiles.size() > 1) column.range.histogram = statistics;
  column.bounds = {.degree = statistics->max_degree, .degree_norm = statistics->degree_norm};
  if (statistics->min && statistics->max && (column.type.is_integral() || kind == TypeKind::Date))
    column.bounds.distinct = *statistics->max - *statistics->min + 2;  // Both ends, and null.
  return column;
}

std::vector<Column> scan_columns(const Node& node, const Scan& scan, const TableStatistics* table,
                                 std::optional<double> rows) {
  const std::vector<Field> fields = parse_fields(scan.schema);
  const std::string_view table_name = table != nullptr ? std::string_view(table->name) : scan.short_name();
  std::vector<Column> columns;
  columns.reserve(node.output.size());
  const auto add = [&](const Expr& name, std::string_view type) {
    columns.push_back(table_column(name, type, table, rows));
    columns.back().origin.table = table_name;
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
                       Relation& relation, const CardinalityModel& model) {
  const size_t given = relation.columns().size();
  walk(condition, [&](const Expr& expr) {
    if (!expr.is_column() || expr.id == -1 || relation.find(expr.id) != nullptr) return;
    relation.append({{table_column(expr, "", table, rows)}});
  });
  apply_filter(condition, relation, model);
  if (relation.columns().size() > given)
    relation.set_columns(
        {relation.columns().begin(), relation.columns().begin() + static_cast<ptrdiff_t>(given)});
}

}  // namespace

Relation estimate_scan(const Node& node, const TableStatistics* table, const CardinalityModel& model) {
  const Scan scan = node.op == Op::Scan ? *node.as<Scan>() : Scan{};
  Relation relation;
  relation.rows = table_rows(scan, table);
  relation.doubts.from_bytes = relation.rows.source == Source::Statistics
                                   ? !table->rows
                                   : relation.rows.source == Source::Catalyst && !(scan.catalyst_rows > 0);
  if (relation.doubts.from_bytes) {
    relation.doubts.error.add(kErrorOfIndependence, LikelyError::Remedy::TableRows,
                              {table != nullptr ? std::string_view(table->name) : scan.short_name()});
  }
  const std::optional<double> rows = relation.rows.value;
  if (table != nullptr && table->synopsis) relation.joint = Joint(*table);
  relation.set_columns(scan_columns(node, scan, table, rows));
  relation.columns_known = !node.output.empty() || scan.schema == "struct<>";
  if (!node.output.empty() && node.output.back().kind == ExprKind::Omitted)
    relation.unnamed_width = kAssumedWidth;
  const bool is_pruned = scan.skips_files && relation.rows.source == Source::Catalyst;
  if (node.condition != nullptr && !is_pruned)
    apply_scan_filter(*node.condition, table, rows, relation, model);
  if (scan.filters_rows)
    apply_scan_filter({.kind = ExprKind::Call, .fn = Fn::And, .args = scan.data_filters}, table, rows,
                      relation, model);
  if (!scan.data_filters.empty()) relation.rows.lower = 0;
  return relation;
}

Relation estimate_local_rows(const Node& node) {
  const Range* range = node.as<Range>();
  Relation relation;
  relation.rows = range != nullptr ? exactly(range->rows(), Source::Plan)
                                   : Figure{.value = kPresumedLocalRows, .source = Source::Presumed};
  relation.unnamed_width = node.op == Op::Range ? 0 : kAssumedWidth;
  std::vector<Column> columns = columns_of(node.output, relation);
  // Simple mode does not print the column of a Range.
  if (range != nullptr && range->gives_id && columns.empty()) columns.push_back({.name = "id"});
  for (Column& column : columns) {
    column.origin.table_rows = relation.rows.value;
    if (node.op != Op::Range || range == nullptr) continue;
    const double values = std::max(1.0, range->rows());
    const auto low = static_cast<double>(std::min(range->start, range->end));
    const auto end = static_cast<double>(std::max(range->start, range->end));
    column.type = {TypeKind::Long};
    column.distinct = {values, values};
    column.range = {.min = low, .max = std::max(low, end - 1)};
    column.bounds = {.distinct = values, .degree = 1};
  }
  relation.set_columns(std::move(columns));
  return relation;
}

}  // namespace planlint
