#include "estimate/result_statistics.h"

#include <cmath>

namespace planlint {
namespace {

// In a compressed columnar file. The first is also what a dry run assumes of an entry that gives no bytes.
constexpr double kBytesOnDiskPerValue = 4;
constexpr double kShareOfTextOnDisk = 0.25;

void describe_column(const Column& column, const Relation& result, double rows, ColumnStatistics& figures) {
  if (column.width > 0) figures.padded_length = column.width;
  figures.avg_elements = column.elements;
  if (column.nulls.fraction > 0) figures.null_share = std::min(column.nulls.fraction, 1.0);
  if (result.is_unique_on({&column, 1})) {
    figures.distinct = rows;
  } else if (const std::optional<double> distinct = result.distinct(column);
             distinct && !column.distinct.is_excerpt) {
    figures.distinct = std::ceil(*distinct);
  }
  const ValueRange& range = column.range;
  if (range.step == 0 && range.min && range.min <= range.max) {
    figures.min = range.min;
    figures.max = range.max;
    if (range.histogram != nullptr && range.histogram->min == range.min && range.histogram->max == range.max)
      figures.quantiles = range.histogram->quantiles;
  }
  if (column.frequencies.statistics == nullptr || !(column.origin.table_rows > 0)) return;
  figures.heavy = column.frequencies.statistics->heavy;
  for (HeavyValue& value : figures.heavy) {
    value.rows *= rows / *column.origin.table_rows;
    if (column.frequencies.relabelled) value.hash = ~value.hash;  // As frequent, but no longer that value.
  }
  std::ranges::sort(figures.heavy, {}, &HeavyValue::hash);
}

}  // namespace

void describe_result(const Relation& result, TableStatistics& table) {
  if (!result.rows.value) return;
  const double rows = std::ceil(*result.rows.value);
  if (result.rows.source == Source::Ceiling) {
    table.max_rows = rows;
    return;
  }
  const bool has_all_columns = result.columns_known && result.columns().size() == table.columns.size();
  double row_bytes = 0;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (has_all_columns) describe_column(result.columns()[i], result, rows, table.columns[i]);
    row_bytes +=
        std::max(kBytesOnDiskPerValue, kShareOfTextOnDisk * table.columns[i].padded_length.value_or(0));
  }
  table.rows = rows;
  table.min_rows = std::min(rows, std::floor(result.rows.lower));
  table.bytes = std::ceil(rows * row_bytes);
}

}  // namespace planlint
