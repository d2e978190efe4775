#include "estimate/transforms.h"

#include <cmath>

namespace planlint {

Column few_values(Column column, double count, TypeKind kind) {
  column.type = {kind};
  column.width = 0;
  column.forget_order();
  column.distinct = least(column.distinct, count);
  column.domain = least(column.domain, count);
  column.max_distinct = least(column.max_distinct, count + 1);
  column.forget_frequencies();
  return column;
}

Column linear(Column column, double factor, double offset) {
  column.forget_frequencies();
  column.mean.reset();
  if (factor <= 0) column.spread = nullptr;
  column.scale *= factor;
  column.shift = column.shift * factor + offset;
  column.step *= std::abs(factor);
  column.span = times(column.span, std::abs(factor));
  for (std::optional<double>* bound : {&column.min, &column.max}) {
    if (*bound) **bound = **bound * factor + offset;
  }
  if (factor < 0) std::swap(column.min, column.max);
  return column;
}

Column coarse(Column column, double step) {
  column.forget_frequencies();
  column.step = step;
  std::optional<double> span = column.span;
  if (!span && column.type.is_integral()) span = times(column.domain, std::abs(column.scale));
  std::optional<double> steps = span ? std::optional(std::ceil(*span / step)) : std::nullopt;
  if (column.min && column.max) steps = std::floor(*column.max / step) - std::floor(*column.min / step) + 1;
  if (steps) {
    column.distinct = least(column.distinct, std::max(1.0, *steps));
    column.domain = least(column.domain, std::max(1.0, *steps));
  }
  return column;
}

Column uniform(double low, double high, TypeKind kind) {
  Column column{.type = {kind}, .min = low, .max = high};
  if (column.type.is_integral()) column.distinct = column.domain = std::max(1.0, high - low + 1);
  return column;
}

std::optional<double> constant_distance(const Column& first, const Column& second) {
  const bool alike = !first.origin.empty() && first.origin == second.origin && first.table == second.table &&
                     first.scale == second.scale && first.shift != second.shift;
  return alike ? std::optional(second.shift - first.shift) : std::nullopt;
}

}  // namespace planlint
