#include "estimate/functions.h"

#include <cmath>

#include "base/text.h"
#include "estimate/columns.h"
#include "estimate/layout.h"

namespace planlint {
namespace {

/// How far dates and timestamps of unknown range are taken to spread.
constexpr double kAssumedDays = 3653;

Column few_values(Column column, double count, TypeKind kind) {
  column.type = {kind};
  column.width = 0;
  column.spread = nullptr;
  column.min = column.max = std::nullopt;
  column.distinct = least(column.distinct, count);
  column.domain = least(column.domain, count);
  column.max_distinct = least(column.max_distinct, count + 1);
  column.forget_frequencies();
  return column;
}

/// `factor * column + offset`, which keeps the order and the shape of the values.
Column linear(Column column, double factor, double offset) {
  column.forget_frequencies();
  column.mean.reset();
  if (factor <= 0) column.spread = nullptr;
  column.scale *= factor;
  column.shift = column.shift * factor + offset;
  for (std::optional<double>* bound : {&column.min, &column.max}) {
    if (*bound) **bound = **bound * factor + offset;
  }
  if (factor < 0) std::swap(column.min, column.max);
  return column;
}

/// The values rounded down to multiples of `step`, as a truncated date or a bucket number is.
Column coarse(Column column, double step) {
  column.forget_frequencies();
  const bool whole_steps = column.type.kind == TypeKind::Date || column.type.is_integral();
  std::optional<double> span = whole_steps ? column.domain : std::nullopt;
  if (!span && (column.type.kind == TypeKind::Date || column.type.kind == TypeKind::Timestamp))
    span = kAssumedDays;
  std::optional<double> steps = span ? std::optional(std::ceil(*span * column.scale / step)) : std::nullopt;
  if (column.min && column.max) steps = std::floor(*column.max / step) - std::floor(*column.min / step) + 1;
  if (steps) {
    column.distinct = least(column.distinct, std::max(1.0, *steps));
    column.domain = least(column.domain, std::max(1.0, *steps));
  }
  return column;
}

Column cast(Column column, Type type) {
  const Type from = column.type;
  if (from.kind == TypeKind::Timestamp && type.kind == TypeKind::Date) {
    column = coarse(column, 1);
  } else if (!from.is_integral() || !type.is_integral() || type.kind < from.kind) {
    column.forget_frequencies();
  }
  if (from.kind == TypeKind::Timestamp || type.kind == TypeKind::Timestamp) {
    if (type.is_integral()) column = linear(column, 86400, 0);
  }
  if (type.kind != from.kind)
    column.width = type.kind == TypeKind::String ? 16 : assumed_width(name_of(type));
  column.type = type;
  return column;
}

Column choice(const Expr& call, const Relation& input) {
  std::optional<Column> result;
  double count = 0;
  for (size_t i = 0; i < call.args.size(); ++i) {
    const bool is_value = call.text == "if" ? i > 0 : i % 2 == 1 || i + 1 == call.args.size();
    if (!is_value) continue;
    const Column branch = column_of(call.args[i], input);
    result = result ? mixed(*result, branch, 1 / (count + 1)) : branch;
    ++count;
  }
  if (!result) return {};
  result->forget_frequencies();
  if (result->max_distinct) ++*result->max_distinct;  // With no ELSE, null.
  return *result;
}

std::optional<double> days_in(std::string_view unit) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"y", 365.2425}, {"q", 91.3}, {"mi", 1 / 1440.0}, {"m", 30.44},
      {"w", 7},        {"d", 1},    {"h", 1 / 24.0},    {"s", 1 / 86400.0}};
  for (const auto& [start, days] : kUnits) {
    if (lower(unit).starts_with(start)) return days;
  }
  return std::nullopt;
}

/// A constant that is added to a number, date or timestamp.
std::optional<double> offset_in(const Expr& expr) {
  if (!expr.is_literal() || !expr.text.starts_with("INTERVAL '")) return literal_number(expr);
  return times(parse_number(before(after(expr.text, "'"), "'")), days_in(after(expr.text, "' ")));
}

std::optional<Column> arithmetic(const Expr& call, const Relation& input) {
  const std::string_view name = call.text;
  const bool commutes = name == "+" || name == "*";
  const size_t constant_at = commutes && call.args[0].is_literal() ? 0 : 1;
  const std::optional<double> number = offset_in(without_wrappers(call.args[constant_at]));
  if (!number || (*number == 0 && !commutes)) return std::nullopt;
  const Column column = column_of(call.args[1 - constant_at], input);
  if (name == "+" || name == "date_add") return linear(column, 1, *number);
  if (name == "-" || name == "date_sub" || name == "datediff") return linear(column, 1, -*number);
  if (name == "*") return linear(column, *number, 0);
  if (name == "/") return linear(column, 1 / *number, 0);
  if (name == "div") return coarse(linear(column, 1 / *number, 0), 1);
  return few_values(column, std::abs(*number) * (name == "%" && !(column.min >= 0) ? 2 : 1),
                    column.type.kind);
}

std::optional<Column> calendar(const Expr& call, const Relation& input) {
  constexpr std::pair<std::string_view, double> kParts[] = {
      {"month", 12}, {"quarter", 4},     {"dayofweek", 7},   {"weekday", 7},
      {"day", 31},   {"dayofmonth", 31}, {"dayofyear", 366}, {"weekofyear", 53},
      {"hour", 24},  {"minute", 60},     {"second", 60}};
  for (const auto& [name, count] : kParts) {
    if (call.text == name) return few_values(column_of(call.args[0], input), count, TypeKind::Int);
  }
  if (call.text == "year") {
    Column years = coarse(linear(column_of(call.args[0], input), 1 / 365.2425, 1970), 1);
    years.type = {TypeKind::Int};

    return years;
  }
  if ((call.text == "trunc" || call.text == "date_trunc") && call.args.size() > 1) {
    const size_t unit_at = call.text == "trunc" ? 1 : 0;
    return coarse(column_of(call.args[1 - unit_at], input), days_in(call.args[unit_at].text).value_or(1));
  }
  return std::nullopt;
}

}  // namespace

Column combination(Exprs args, const Relation& input) {
  Column result{.distinct = 1, .domain = 1};
  for (const Expr& arg : args) {
    if (arg.is_literal()) continue;
    const Column part = column_of(arg, input);
    result.distinct = times(result.distinct, part.distinct);
    result.domain = least(times(result.domain, part.domain), part.domain ? part.table_rows : std::nullopt);
    if (!result.distinct) result.domain.reset();
    result.table_rows = std::max(result.table_rows, part.table_rows);
    result.width += part.width;
    result.null_share = std::max(result.null_share, part.null_share);
    if (result.origin.empty() || !part.distinct) result.table = part.table, result.origin = part.origin;
  }
  if (!result.table_rows) result.distinct = result.domain = std::nullopt;  // rand(), uuid() and the like.
  return result;
}

Column call_column(const Expr& call, const Relation& input) {
  const std::string_view name = call.text;
  const Exprs args = call.args;
  if (args.empty()) return {.width = name == "uuid" ? 40.0 : 0};
  if (name == "cast" || name == "try_cast") return cast(column_of(args[0], input), call.type);
  if (const Expr& inner = without_wrappers(call); &inner != &call) {
    Column column = column_of(inner, input);
    column.max_degree = column.degree_norm = std::nullopt;
    return column;
  }
  if (name == "case" || name == "if") return choice(call, input);
  if (args.size() == 2 && is_one_of(name, "+ - * / div % pmod date_add date_sub datediff")) {
    if (const std::optional<Column> column = arithmetic(call, input)) return *column;
  }
  if (const std::optional<Column> column = calendar(call, input)) return *column;
  if (is_one_of(name,
                "= <=> < <= > >= and or not in like rlike isnull isnotnull isnan StartsWith EndsWith "
                "Contains array_contains")) {
    return few_values({}, 2, TypeKind::Boolean);
  }
  if (is_one_of(name, "FLOOR CEIL floor ceil")) {
    Column column = coarse(column_of(args[0], input), 1);
    column.type = {TypeKind::Long};
    return column;
  }
  if (name == "coalesce") {
    Column column = column_of(args[0], input);
    column.max_degree = column.degree_norm = column.max_distinct = std::nullopt;
    if (args.back().is_literal()) column.filled_share = std::exchange(column.null_share, 0);
    return column;
  }
  if (is_one_of(name, "upper lower trim ltrim rtrim initcap reverse abs unix_date")) {
    Column column = column_of(args[0], input);
    column.forget_frequencies();
    return column;
  }
  if (name == "sequence" && args.size() > 1) {
    const Column first = column_of(args[0], input);
    const Column last = column_of(args[1], input);
    Column sequence = mixed(first, last, 0.5);
    sequence.distinct = sequence.domain = std::max(first.domain, last.domain);
    if (first.min && first.max && last.min && last.max) {
      const double step = args.size() > 2 ? std::abs(offset_in(args[2]).value_or(1)) : 1;
      sequence.elements =
          1 + std::abs(*last.min + *last.max - *first.min - *first.max) / 2 / std::max(step, 1e-6);
      if (args[0].is_literal() && args[1].is_literal())
        sequence.distinct = sequence.domain = sequence.elements;
    }
    sequence.max_distinct.reset();
    return sequence;
  }

  Column column = combination(args, input);
  const std::optional<double> length = literal_number(args.back());
  if (is_one_of(name, "substring substr left right") && length >= 0) {
    column.width = std::min(column.width, padded_mean(*length));
    if (length < 4) column.distinct = column.domain = least(column.distinct, std::pow(20, *length));
  } else if (is_one_of(name, "concat concat_ws format_string")) {
    column.width = std::max(column.width, 16.0) + 2 * static_cast<double>(args.size());
  } else if (is_one_of(name, "md5 sha1 sha2 date_format from_unixtime")) {
    column.width = name == "sha2" ? 64 : name.starts_with("sha") || name == "md5" ? 36 : 16;
  } else if (is_one_of(name, "array named_struct struct map")) {
    column.width += fixed_row_bytes(args.size());
    column.elements = static_cast<double>(name == "map" ? args.size() / 2 : args.size());
    if (name == "map" && args[0].text.starts_with("keys: ")) column.elements = literal_elements(args[0].text);
  } else if (is_one_of(name,
                       "+ - * / length size hash xxhash64 crc32 datediff unix_timestamp instr locate "
                       "levenshtein")) {
    column.width = 0;
  } else if (name == "." || name == "[]") {
    column.width = std::min(column.width, kAssumedStringWidth);
    column.distinct = column.domain = std::nullopt;
  }
  return column;
}

Column aggregate_column(const Expr& function, const Relation& input, std::optional<double> group_rows) {
  if (function.is_call("filter_where")) return aggregate_column(function.args[0], input, group_rows);
  const std::string_view name = without_step(function.text);
  Column result{.name = name};
  if (function.args.empty()) return result;
  const Column argument = column_of(function.args[0], input);
  if (name == "count") {
    result.type = {TypeKind::Long};
    result.mean = group_rows;
  } else if (is_one_of(name, "min max first last any_value max_by min_by lag lead nth_value")) {
    result = argument;
    result.id = -1;
    result.name = name;
    result.forget_frequencies();
    result.ranked_groups.reset();
  } else if (name == "pivotfirst" && function.args.size() > 1) {
    result.width = column_of(function.args[1], input).width;  // A projection takes its array apart at once.
  } else if (name.starts_with("collect_") || name == "array_agg" || name == "listagg") {
    result.type = {TypeKind::Array};
    result.elements = least(group_rows.value_or(kAssumedElements),
                            name == "collect_set" ? argument.distinct : std::nullopt);
    result.width = array_bytes(*result.elements, 8 + argument.width);
  } else if (argument.type.kind == TypeKind::Decimal && argument.type.precision > 8) {
    result.width = kWideDecimalBytes;  // A sum has ten digits more.
  }
  return result;
}

}  // namespace planlint
