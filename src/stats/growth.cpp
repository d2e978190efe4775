#include "stats/growth.h"

#include <algorithm>
#include <cmath>

#include "plan/type.h"

namespace planlint {
namespace {

/// The newest rows of a table that is loaded as time passes are no older than this.
constexpr double kLongestLagInDays = 35;

void scale(std::optional<double>& figure, double factor) {
  if (figure) *figure *= factor;
}

bool follows_time(const ColumnStatistics& column, const TableStatistics& table) {
  const TypeKind kind = parse_type(column.type).kind;
  return (kind == TypeKind::Date || kind == TypeKind::Timestamp) && column.min && column.max && table.as_of &&
         *column.max >= *table.as_of - kLongestLagInDays;
}

/// Gives the column `values` times its values, and `rows` times the rows for each. `anchor` stays in place.
void widen(ColumnStatistics& column, double values, double rows, std::optional<double> anchor) {
  scale(column.distinct, values);
  scale(column.max_degree, rows);
  scale(column.degree_norm, rows * std::sqrt(values));
  scale(column.hot_share, 1 / values);
  for (HeavyValue& value : column.heavy) value.rows *= rows;
  if (!anchor || !column.min || !column.max) return;
  const auto stretch = [&](double& value) { value = *anchor + (value - *anchor) * values; };
  stretch(*column.min);
  stretch(*column.max);
  std::ranges::for_each(column.quantiles, stretch);
}

}  // namespace

TableStatistics grown(TableStatistics table, double factor, double period) {
  for (ColumnStatistics& column : table.columns) {
    const bool is_key = column.distinct >= kShareOfKey * table.rows.value_or(0);
    if (period > 1 && follows_time(column, table)) {
      // It reaches further back, so that a plan's "last week" stays the last week.
      widen(column, period, factor / period, column.max);
    } else if (is_key) {
      widen(column, factor, 1, column.min);
    } else {
      widen(column, 1, factor, std::nullopt);
    }
  }
  for (std::optional<double>* size : {&table.rows, &table.min_rows, &table.max_rows, &table.bytes})
    scale(*size, factor);
  scale(table.partitions, period);
  for (double& rows : table.partition_rows) rows *= factor / period;
  return table;
}

double days_covered(const TableStatistics& table) {
  double days = 0;
  for (const ColumnStatistics& column : table.columns) {
    if (follows_time(column, table)) days = std::max(days, *column.max - *column.min + 1);
  }
  return days;
}

}  // namespace planlint
