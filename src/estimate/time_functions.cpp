#include "estimate/time_functions.h"

#include "base/text.h"
#include "base/units.h"
#include "estimate/columns.h"
#include "estimate/transforms.h"

namespace planlint {
namespace {

constexpr double kDaysPerYear = 365.2425;
constexpr double kDaysPerMonth = kDaysPerYear / 12;

/// A field of the calendar or the clock, from the largest to the smallest.
struct TimeField {
  std::string_view functions;
  std::string_view letters;  ///< In a pattern of date_format().
  double days;
  double first;
  double values;  ///< After which it starts again.
};

constexpr TimeField kFields[] = {
    {"quarter", "Qq", 3 * kDaysPerMonth, 1, 4},
    {"month", "ML", kDaysPerMonth, 1, 12},
    {"weekofyear", "w", 7, 1, 53},
    {"dayofyear", "D", 1, 1, 366},
    {"day dayofmonth", "d", 1, 1, 31},
    {"dayofweek", "E", 1, 1, 7},
    {"weekday", "", 1, 0, 7},
    {"hour", "HhKk", 1 / 24.0, 0, 24},
    {"minute", "m", 1 / 1440.0, 0, 60},
    {"second", "s", 1 / kSecondsPerDay, 0, 60},
};

/// The units in a day of each function that turns a time into a number.
constexpr std::pair<std::string_view, double> kCounters[] = {
    {"unix_date", 1},
    {"unix_timestamp to_unix_timestamp unix_seconds", kSecondsPerDay},
    {"unix_millis", kSecondsPerDay * 1e3},
    {"unix_micros", kSecondsPerDay * 1e6}};

std::optional<double> days_in(std::string_view unit) {
  constexpr std::pair<std::string_view, double> kUnits[] = {{"y", kDaysPerYear},
                                                            {"q", 3 * kDaysPerMonth},
                                                            {"mi", 1 / 1440.0},
                                                            {"m", kDaysPerMonth},
                                                            {"w", 7},
                                                            {"d", 1},
                                                            {"h", 1 / 24.0},
                                                            {"s", 1 / kSecondsPerDay}};
  for (const auto& [start, days] : kUnits) {
    if (lower(unit).starts_with(start)) return days;
  }
  return std::nullopt;
}

/// A pattern with the year rounds to its smallest field. One without has only its fields' combinations.
Column formatted(const Column& time, Exprs pattern) {
  const auto has = [&](std::string_view letters) {
    return std::ranges::any_of(pattern, [&](const Expr& part) {  // A comma in it parts it.
      return part.is_literal() && part.text.find_first_of(letters) != std::string_view::npos;
    });
  };
  double step = kDaysPerYear;
  double combinations = 1;
  for (const TimeField& field : kFields) {
    if (has(field.letters)) step = field.days, combinations *= field.values;
  }
  Column text = has("yu") ? coarse(time, step) : few_values(time, combinations, TypeKind::String);
  // Only a pattern in this order gives texts that compare as the times do.
  if (pattern.size() > 2 || !pattern[0].text.starts_with("yyyy-MM")) text.forget_order();
  text.type = {TypeKind::String};
  text.max_distinct.reset();  // A pattern may hold more than these fields.
  text.width = padded_mean(static_cast<double>(pattern[0].text.size()));
  return text;
}

/// The first characters of a time that was cast to text, as in "2024-06" of "2024-06-01 10:00:00".
std::optional<Column> start_of_text(Exprs args, const Relation& input) {
  constexpr std::string_view kPattern = "yyyy-MM-dd HH:mm:ss";
  const Expr& source = without_wrappers(args[0]);
  const std::optional<double> length = literal_number(args.back());
  if (!source.is_column() || !(length >= 4) || (args.size() > 2 && args[1].text != "1")) return std::nullopt;
  const Column time = column_of(source, input);
  if (time.type.kind != TypeKind::Date && time.type.kind != TypeKind::Timestamp) return std::nullopt;
  const Expr pattern{.kind = ExprKind::Literal,
                     .text = kPattern.substr(0, std::min<double>(*length, kPattern.size()))};
  return formatted(time, {&pattern, 1});
}

/// Spark writes window(time, length) as a struct of arithmetic on microseconds, modulo that length.
std::optional<Column> time_window(const Expr& call, const Relation& input) {
  const Expr* time = nullptr;
  std::optional<double> micros;
  walk(call, [&](const Expr& part) {
    if (part.is_call("precisetimestampconversion") && !part.args.empty()) time = part.args.data();
    if (part.is_call("%") && part.args.size() == 2) micros = literal_number(part.args[1]);
  });
  if (time == nullptr || !(micros > 0)) return std::nullopt;
  Column window = coarse(column_of(*time, input), *micros / 1e6 / kSecondsPerDay);
  window.width = 24;  // A row of two timestamps.
  return window;
}

}  // namespace

std::optional<double> offset_in(const Expr& expr) {
  if (!expr.is_literal() || !expr.text.starts_with("INTERVAL '")) return literal_number(expr);
  return times(parse_number(before(after(expr.text, "'"), "'")), days_in(after(expr.text, "' ")));
}

std::optional<Column> time_column(const Expr& call, const Relation& input) {
  const std::string_view name = call.text;
  const Exprs args = call.args;
  if (is_one_of(name, "extract date_part datepart") && args.size() > 1) {  // Only a logical plan has these.
    const std::string field = lower(args[0].text);
    return time_column({.kind = ExprKind::Call, .text = field, .args = args.subspan(1)}, input);
  }
  const auto time = [&] { return column_of(args[0], input); };
  for (const TimeField& field : kFields) {
    if (!is_one_of(name, field.functions)) continue;
    Column part = few_values(time(), field.values, TypeKind::Int);
    part.min = field.first;
    part.max = field.first + field.values - 1;
    return part;
  }
  for (const auto& [names, units] : kCounters) {
    if (!is_one_of(name, names)) continue;
    Column count = linear(time(), units, 0);
    count.type = {TypeKind::Long};
    count.width = 0;
    return count;
  }
  if (name == "year") {
    Column years = coarse(linear(time(), 1 / kDaysPerYear, 1970), 1);
    years.type = {TypeKind::Int};
    return years;
  }
  if (name == "to_date" || name == "last_day" || name == "next_day") {
    const double step = name == "last_day" ? kDaysPerMonth : name == "next_day" ? 7 : 1;
    Column day = linear(coarse(time(), step), 1, step - 1);
    day.type = {TypeKind::Date};
    day.width = 0;
    return day;
  }
  if (name == "named_struct" && args[0].text == "start") return time_window(call, input);
  if (args.size() < 2) return std::nullopt;
  if (name == "trunc") return coarse(time(), days_in(args[1].text).value_or(1));
  if (name == "date_trunc") return coarse(column_of(args[1], input), days_in(args[0].text).value_or(1));
  if (is_one_of(name, "from_utc_timestamp to_utc_timestamp")) {
    Column local = linear(time(), 1, 0);
    local.max_distinct.reset();  // The zone may be a column.
    return local;
  }
  if (name == "date_format" && args[1].is_literal()) return formatted(time(), args.subspan(1));
  if (name == "from_unixtime" && args[1].is_literal()) {
    Column seconds = linear(time(), 1 / kSecondsPerDay, 0);
    if (!seconds.span) seconds.span = kAssumedDays;
    return formatted(seconds, args.subspan(1));
  }
  if (is_one_of(name, "substring substr left")) return start_of_text(args, input);
  const std::optional<double> first = literal_number(args[0]);
  const std::optional<double> second = literal_number(args[1]);
  if (name == "add_months" && second) return linear(time(), 1, *second * kDaysPerMonth);
  if (name != "months_between" || first.has_value() == second.has_value()) return std::nullopt;
  const double sign = first ? -1 : 1;
  Column months = linear(column_of(args[first ? 1 : 0], input), sign / kDaysPerMonth,
                         -sign * (first ? *first : *second) / kDaysPerMonth);
  months.type = {TypeKind::Double};
  return months;
}

}  // namespace planlint
