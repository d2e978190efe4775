#include "estimate/functions.h"

#include <cmath>

#include "base/text.h"
#include "base/units.h"
#include "estimate/columns.h"
#include "estimate/layout.h"
#include "estimate/time_functions.h"
#include "estimate/transforms.h"
#include "read/operators/printed_ids.h"

namespace planlint {
namespace {

constexpr double kAssumedWordBytes = 8;

/// The largest group of an aggregate, in mean groups.
constexpr double kAssumedCountSpread = 10;

Column cast(Column column, Type type) {
  const Type from = column.type;
  const bool is_fraction =
      from.kind == TypeKind::Double || from.kind == TypeKind::Float || from.kind == TypeKind::Decimal;
  if ((from.kind == TypeKind::Timestamp && type.kind == TypeKind::Date) ||
      (is_fraction && type.is_integral())) {
    column = coarse(column, 1);
  } else if (!from.is_integral() || !type.is_integral() || type.kind < from.kind) {
    column.forget_frequencies();
  }
  const auto counts_seconds = [](Type each) { return each.is_integral() || each.kind == TypeKind::Double; };
  if (from.kind == TypeKind::Timestamp && counts_seconds(type)) column = linear(column, kSecondsPerDay, 0);
  if (type.kind == TypeKind::Timestamp && counts_seconds(from))
    column = linear(column, 1 / kSecondsPerDay, 0);
  if (from.is_integral() && type.kind == TypeKind::Double && !column.span)  // To be divided and rounded.
    column.span = times(column.domain, std::abs(column.scale));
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

std::optional<Column> arithmetic(const Expr& call, const Relation& input) {
  const std::string_view name = call.text;
  const bool commutes = name == "+" || name == "*";
  const bool subtracts = name == "-" || name == "date_sub" || name == "datediff";
  const size_t constant_at = (commutes || subtracts) && is_constant(call.args[0]) ? 0 : 1;
  const std::optional<double> number = offset_in(without_wrappers(call.args[constant_at]));
  if (!number && (subtracts || name == "+") && is_constant(call.args[constant_at])) {  // current_date() - day
    Column moved = linear(column_of(call.args[1 - constant_at], input), 1, 0);
    const std::optional<double> extent = moved.extent();
    moved.forget_order();
    moved.span = extent;
    return moved;
  }
  if (!number || (*number == 0 && !commutes && !subtracts)) return std::nullopt;
  const Column column = column_of(call.args[1 - constant_at], input);
  if (name == "+" || name == "date_add") return linear(column, 1, *number);
  if (subtracts) return constant_at == 0 ? linear(column, -1, *number) : linear(column, 1, -*number);
  if (name == "*") return linear(column, *number, 0);
  if (name == "/") return linear(column, 1 / *number, 0);
  if (name == "div") return coarse(linear(column, 1 / *number, 0), 1);
  return few_values(column, std::abs(*number) * (name == "%" && !(column.min >= 0) ? 2 : 1),
                    column.type.kind);
}

/// Its elements are described as a column would be, with their number.
Column sequence(Exprs args, const Relation& input) {
  const Column first = column_of(args[0], input);
  const Column last = column_of(args[1], input);
  Column sequence = mixed(first, last, 0.5);
  sequence.distinct = sequence.domain = std::max(first.domain, last.domain);
  sequence.max_distinct.reset();
  std::optional<double> length = constant_distance(first, last);
  if (first.lean != last.lean && first.origin == last.origin) {
    length = times(first.extent(), (last.lean - first.lean) / 2);
    sequence.distinct = sequence.domain = first.extent();
  } else if (!length && first.min && first.max && last.min && last.max) {
    length = (*last.min + *last.max - *first.min - *first.max) / 2;
  }
  if (!length) return sequence;
  const Expr* step = args.size() < 3 ? nullptr : args[2].is_call("Some") ? args[2].args.data() : &args[2];
  sequence.elements =
      1 + std::abs(*length) / std::max(step ? std::abs(offset_in(*step).value_or(1)) : 1, 1e-6);
  if (args[0].is_literal() && args[1].is_literal()) sequence.distinct = sequence.domain = sequence.elements;
  return sequence;
}

/// Functions of a text whose results are few, however many the texts.
std::optional<double> most_results(std::string_view name) {
  constexpr std::pair<std::string_view, double> kFunctions[] = {
      {"signum sign", 3}, {"length char_length size cardinality", 20}, {"ascii", 62}, {"soundex", 6734}};
  for (const auto& [names, results] : kFunctions) {
    if (is_one_of(name, names)) return results;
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
  if (const std::optional<Column> column = time_column(call, input)) return *column;
  if (name == "rand" || name == "random") return uniform(0, 1, TypeKind::Double);
  if (const std::optional<double> results = most_results(name)) {
    Column column = few_values(column_of(args[0], input), *results, TypeKind::Int);
    column.max_distinct.reset();  // Lengths are only mostly so few.
    return column;
  }
  // Spark 4 prints some functions as a method of their Java code, whose arguments are read as its name.
  if (name == "invoke" && args[0].is_call(".") && args[0].args.size() == 2)
    return combination(mentioned_columns(args[0].args[1].text), input);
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
    column.filler = literal_number(args.back());
    return column;
  }
  if (is_one_of(name, "upper lower trim ltrim rtrim initcap reverse abs regexp_replace replace translate") &&
      std::ranges::all_of(args.subspan(1), &Expr::is_literal)) {
    Column column = column_of(args[0], input);
    column.max_degree = column.degree_norm = std::nullopt;
    column.respelled = true;
    return column;
  }
  if (name == "round" && args.size() == 2 && literal_number(args[1])) {
    const Column rounded = coarse(column_of(args[0], input), std::pow(10, -*literal_number(args[1])));
    return linear(rounded, 1, rounded.step / 2);
  }
  if (name == "." && args[0].is_column()) {
    Column start = column_of(args[0], input);
    start.width = 0;
    if (start.step > 0) return start;  // window.start
  }
  if (name == "sequence" && args.size() > 1) return sequence(args, input);

  Column column = combination(args, input);
  const std::optional<double> length = literal_number(args.back());
  column.is_excerpt =
      is_one_of(name, "substring substr left right regexp_extract substring_index split_part");
  if (is_one_of(name, "substring substr left right") && length >= 0) {
    column.width = std::min(column.width, padded_mean(*length));
    if (length < 4) column.distinct = column.domain = least(column.distinct, std::pow(20, *length));
  } else if (is_one_of(name, "concat concat_ws format_string")) {
    column.width = std::max(column.width, 16.0) + 2 * static_cast<double>(args.size());
  } else if (is_one_of(name, "md5 sha1 sha2")) {
    column.width = name == "sha2" ? 64 : 36;
  } else if (is_one_of(name, "array named_struct struct map")) {
    column.width += fixed_row_bytes(args.size());
    column.elements = static_cast<double>(name == "map" ? args.size() / 2 : args.size());
    if (name == "map" && args[0].text.starts_with("keys: ")) column.elements = literal_elements(args[0].text);
  } else if (name == "split") {
    column.elements = std::max(kAssumedElements, column.width / kAssumedWordBytes);
  } else if (is_one_of(name, "+ - * / hash xxhash64 crc32 datediff instr locate levenshtein")) {
    column.width = 0;
  } else if (name == "." || name == "[]") {
    column.width = std::min(column.width, kAssumedStringWidth);
    column.distinct = column.domain = std::nullopt;
  }
  return column;
}

Column aggregate_column(const Expr& function, const Relation& input, std::optional<double> group_rows) {
  if (function.is_filtered()) return aggregate_column(function.args[0], input, group_rows);
  const std::string_view name = without_step(function.text);
  Column result{.name = name};
  if (function.args.empty()) return result;
  const Column argument = column_of(function.args[0], input);
  if (name == "count") {
    result.type = {TypeKind::Long};
    result.mean = group_rows;
    result.distinct = result.domain = times(group_rows, kAssumedCountSpread);
  } else if (is_one_of(name, "min max first last any_value max_by min_by lag lead nth_value")) {
    result = argument;
    result.id = -1;
    result.name = name;
    result.forget_frequencies();
    result.ranked_groups.reset();
    if (name == "min" || name == "max")
      result.lean = (name == "min" ? -1 : 1) * (group_rows ? (*group_rows - 1) / (*group_rows + 1) : 1);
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
