#include "estimate/columns.h"

#include <cmath>

#include "base/text.h"
#include "base/units.h"
#include "estimate/functions.h"
#include "estimate/layout.h"

namespace planlint {
namespace {

Column constant(const Expr& literal) {
  Column column{.type = literal.type, .distinct = 1, .domain = 1, .max_distinct = 1};
  column.min = column.max = literal_number(literal);
  if (literal.text == "null") {
    column.null_share = 1;
  } else if (!column.min && literal.text != "true" && literal.text != "false") {
    column.width = static_cast<double>(padded(static_cast<int64_t>(literal.text.size())));
    if (literal.text.starts_with('[')) column.elements = literal_elements(literal.text);
  }
  return column;
}

/// Simple mode prints no ids for an aggregate's results or a Range's column. The name may tell which of them
/// a column is, and otherwise the L that marks a bigint.
const Column* unnamed_column(const Expr& expr, const Relation& input) {
  constexpr size_t kMostSearched = 500;
  if (input.columns().size() > kMostSearched) return nullptr;
  const auto is_result = [](const Column& column) { return column.id == -1 && !column.name.empty(); };
  const auto named = std::ranges::find_if(input.columns(), [&](const Column& column) {
    const bool is_key = std::ranges::count(input.unique_key, column.id) > 0;
    return is_result(column) ? before(expr.text, "(") == column.name : is_key && expr.text == column.name;
  });
  if (named != input.columns().end()) return &*named;
  if (expr.text.ends_with(')')) return nullptr;
  const auto fits = [&](const Column& column) {
    return (is_result(column) || column.name == "_groupingexpression") &&
           (column.type.kind == TypeKind::Long) == (expr.type.kind == TypeKind::Long);
  };
  if (std::ranges::count_if(input.columns(), fits) != 1) return nullptr;
  return &*std::ranges::find_if(input.columns(), fits);
}

Column undefined_column(const Expr& expr, const Relation& input) {
  const Column* unnamed = unnamed_column(expr, input);
  const double width = expr.type.known() && !is_variable_width(expr.type) ? 0 : input.unnamed_width;
  Column column = unnamed != nullptr ? *unnamed : Column{.type = expr.type, .width = width};
  // An alias may stand for any arithmetic on it, so nothing of it is proven.
  if (!expr.text.ends_with(')') && expr.text != "id") column.max_distinct.reset();
  column.id = expr.id;
  column.name = expr.text;
  return column;
}

}  // namespace

double padded_mean(double length) { return length == 0 ? 0 : std::max(8.0, length + 3.5); }

double assumed_width(std::string_view type_text, std::optional<double> elements, int depth) {
  const Type type = parse_type(type_text);
  if (type.kind == TypeKind::Decimal) return is_variable_width(type) ? kWideDecimalBytes : 0;
  if (!type.is_nested() || depth > 20) return is_variable_width(type) ? kAssumedStringWidth : 0;
  const std::vector<Field> fields = parse_fields(type_text);
  double width = type.kind == TypeKind::Struct ? fixed_row_bytes(fields.size()) : 0;
  for (const Field& field : fields) {
    const double inner = assumed_width(field.type, {}, depth + 1);
    width +=
        type.kind == TypeKind::Struct ? inner : array_bytes(elements.value_or(kAssumedElements), 8 + inner);
  }
  return std::max(width, kAssumedStringWidth);
}

bool is_constant(const Expr& expr) {
  const auto varies = [](const Expr& part) { return part.is_column() || part.kind == ExprKind::Opaque; };
  return !has_part(expr, varies) && is_deterministic(expr);
}

std::optional<double> literal_number(const Expr& expr) {
  if (!expr.is_literal()) return std::nullopt;
  const std::optional<double> number = parse_number(expr.text);
  if (number) return number;
  const bool is_month = expr.text.size() == 7 && expr.text[4] == '-';
  return is_month ? parse_days(std::string(expr.text) + "-01") : parse_days(expr.text);
}

double literal_elements(std::string_view text) {
  if (text.ends_with("[]")) return 0;
  double count = 1;
  int depth = 0;
  for (const char c : text) {
    depth += static_cast<int>(c == '[') - static_cast<int>(c == ']');
    count += static_cast<double>(c == ',' && depth == 1);
  }
  if (const size_t cut = text.rfind("... "); cut != std::string_view::npos)
    count += leading_number(text.substr(cut + 4)).value_or(1) - 1;
  return count;
}

Column table_column(const Expr& name, std::string_view type, const ColumnStatistics* statistics,
                    std::optional<double> table_rows) {
  if (type.empty() && statistics != nullptr) type = statistics->type;
  Column column{.id = name.id,
                .name = name.text,
                .origin = name.text,
                .type = type.empty() ? name.type : parse_type(type),
                .table_rows = table_rows};
  if (column.type.kind == TypeKind::Boolean) column.distinct = column.domain = 2;
  // With no type at all, about half of the columns that people have are strings.
  column.width = type.empty()
                     ? (column.type.known() ? assumed_width(name_of(column.type)) : kAssumedStringWidth / 2)
                     : assumed_width(type, statistics == nullptr ? std::nullopt : statistics->avg_elements);
  if (column.type.kind == TypeKind::Date || column.type.kind == TypeKind::Timestamp)
    column.span = kAssumedDays;
  if (statistics == nullptr) return column;

  if (column.width > 0 && column.type.kind != TypeKind::Decimal && statistics->avg_length)
    column.width = padded_mean(*statistics->avg_length);
  if (column.width > 0) column.width = statistics->padded_length.value_or(column.width);
  column.null_share = statistics->null_share.value_or(0);
  column.elements = statistics->avg_elements;
  column.min = statistics->min;
  column.max = statistics->max;
  if (column.min && column.max && (column.type.is_integral() || column.type.kind == TypeKind::Date)) {
    column.max_distinct = *column.max - *column.min + 2;
  }
  if (statistics->distinct)
    column.distinct = column.domain = least(std::max(1.0, *statistics->distinct), table_rows);
  if (column.type.kind == TypeKind::Date && column.domain) column.span = column.domain;
  if (table_rows > 0) column.skew = statistics;
  if (statistics->quantiles.size() > 1) column.spread = statistics;
  column.max_degree = statistics->max_degree;
  column.degree_norm = statistics->degree_norm;
  return column;
}

Column column_of(const Expr& expr, const Relation& input) {
  switch (expr.kind) {
    case ExprKind::Column: {
      const Column* known = input.find(expr.id);
      return known != nullptr ? *known : undefined_column(expr, input);
    }
    case ExprKind::Alias: {
      Column column = column_of(expr.args[0], input);
      column.id = expr.id;
      column.name = expr.text;
      if (expr.type.known()) column.type = expr.type, column.width = 0;
      return column;
    }
    case ExprKind::Literal: return constant(expr);
    case ExprKind::Subquery: return {.distinct = 1, .domain = 1, .max_distinct = 1};
    case ExprKind::Call: {
      Column column = call_column(expr, input);
      column.id = -1;
      column.ranked_groups.reset();
      return column;
    }
    default: return combination(expr.args, input);
  }
}

std::vector<Column> columns_of(Exprs exprs, const Relation& input) {
  std::vector<Column> columns;
  columns.reserve(exprs.size());
  for (const Expr& expr : exprs) {
    if (expr.kind != ExprKind::Omitted) {
      columns.push_back(column_of(expr, input));
      continue;
    }
    // Most often the columns left out are the last ones of the input.
    const size_t count = std::min<size_t>(expr.id, 100'000);
    const size_t known = std::min(count, input.columns().size());
    columns.insert(columns.end(), input.columns().end() - static_cast<ptrdiff_t>(known),
                   input.columns().end());
    columns.resize(columns.size() + count - known, {.width = kAssumedStringWidth / 2});
  }
  return columns;
}

Column mixed(const Column& a, const Column& b, double share_of_b) {
  if (b.null_share == 1 || a.null_share == 1) {
    Column column = b.null_share == 1 ? a : b;
    column.id = a.id;
    column.name = a.name;
    column.null_share = std::lerp(a.null_share, b.null_share, share_of_b);
    if (column.max_distinct) ++*column.max_distinct;
    column.forget_frequencies();
    return column;
  }
  // Columns that are put together mostly hold the same kind of thing, so their values overlap. Constants
  // differ.
  const bool apart = !a.table_rows || !b.table_rows;
  const auto combined = [](std::optional<double> x, std::optional<double> y, bool add) {
    return x && y ? std::optional(add ? *x + *y : std::max(*x, *y)) : std::nullopt;
  };
  const Column& described = a.distinct ? b : a;
  return {.id = a.id,
          .name = a.name,
          .table = described.table,
          .origin = described.origin,
          .type = a.type.known() ? a.type : b.type,
          .width = std::lerp(a.width, b.width, share_of_b),
          .null_share = std::lerp(a.null_share, b.null_share, share_of_b),
          .elements = std::max(a.elements, b.elements),
          .distinct = combined(a.distinct, b.distinct, apart),
          .domain = combined(a.domain, b.domain, apart),
          .table_rows = a.table_rows && b.table_rows ? std::optional(*a.table_rows + *b.table_rows)
                                                     : std::max(a.table_rows, b.table_rows),
          .min = a.min && b.min ? std::min(a.min, b.min) : std::nullopt,
          .max = combined(a.max, b.max, false),
          .span = std::max(a.span, b.span),
          .max_distinct = combined(a.max_distinct, b.max_distinct, true)};
}

}  // namespace planlint
