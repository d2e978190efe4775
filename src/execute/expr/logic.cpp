#include <arrow/compute/api_scalar.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "execute/columns/spelling.h"
#include "execute/expr/function.h"
#include "execute/expr/literal.h"

namespace planlint {
namespace {

bool has_nan(const Datum& value) {
  const auto doubles = as_doubles(to_array(value, 1));
  return std::any_of(doubles->raw_values(), doubles->raw_values() + doubles->length(),
                     [](double number) { return std::isnan(number); });
}

Datum as_ordinals(const Datum& value) {
  const ArrayPtr numbers = ordinals(to_array(value, 1));
  return value.is_scalar() ? Datum(ok(numbers->GetScalar(0))) : Datum(numbers);
}

/// Spark gives both sides one type, and arithmetic on a decimal changes its digits. So where the other side
/// is a decimal of just the function's type, the subquery computes nothing from it. No other type tells.
std::vector<Datum> with_assumed_subquery(const Call& call, size_t place) {
  if (needs_hint(call.arg(1 - place))) throw CannotRun(kSubqueryNotPrinted);
  std::vector<Datum> sides(2, call.value(1 - place));
  sides[place] = call.subquery_value(call.arg(place));
  const TypePtr& type = sides[0].type();
  if (!is_decimal(type) || !type->Equals(*sides[1].type()) ||
      as_decimal_type(*type).precision() == kMaxPrecision)
    throw CannotRun(kSubqueryNotPrinted);
  return sides;
}

std::vector<Datum> compared(const Call& call) {
  for (size_t i = 0; i < 2; ++i) {
    if (call.evaluator.assumed_subqueries.contains(call.arg(i).text)) return with_assumed_subquery(call, i);
  }
  std::vector<Datum> sides = call.alike({0, 1});
  for (size_t i = 0; i < 2; ++i) sides[i] = call.never_null(i, sides[i]);
  return sides;
}

Function comparison(const char* kernel) {
  return [=](const Call& call) {
    const std::vector<Datum> sides = compared(call);
    return compare(kernel, sides[0], sides[1]);
  };
}

Datum null_safe_equal(const Call& c) {
  const std::vector<Datum> sides = compared(c);
  const Datum both_null = call("and", {call("is_null", {sides[0]}), call("is_null", {sides[1]})});
  return call("coalesce", {compare("equal", sides[0], sides[1]), both_null});
}

Function connective(const char* kernel) {
  return [=](const Call& c) {
    Datum result = c.evaluator.test(c.arg(0), c.batch);
    for (size_t i = 1; i < c.size(); ++i)
      result = call(kernel, {result, c.evaluator.test(c.arg(i), c.batch)});
    return result;
  };
}

ArrayPtr listed_values(const Call& call, const ArrayPtr& tested) {
  const TypePtr& type = tested->type();
  const Expr& first = call.arg(1);
  if (first.kind == ExprKind::Subquery) return cast(call.subquery_rows(first), type);
  std::vector<std::string_view> texts;
  if (first.kind == ExprKind::Set) {
    if (first.id < 0) throw CannotRun("toJSON leaves out the values of a long IN list");
    texts = set_values(first);
    if (std::ssize(texts) < first.id)
      throw CannotRun("the plan cuts a list of values short (spark.sql.debug.maxToStringFields)");
  }
  for (const Expr& value : call.expr.args.subspan(1)) {
    if (value.is_literal()) texts.push_back(value.text);
  }
  return values_sought(texts, first.kind == ExprKind::Set ? ", " : ",", tested);
}

Datum is_in(const Call& c) {
  const ArrayPtr values = c.column(0);
  if (is_untyped(values->type())) return nulls(arrow::boolean(), c.batch.rows);
  Datum found = is_among(values, listed_values(c, values));
  for (size_t i = 1; i < c.size(); ++i) {
    const ExprKind kind = c.arg(i).kind;
    if (kind == ExprKind::Literal || kind == ExprKind::Set || kind == ExprKind::Subquery) continue;
    found = call("or_kleene", {found, compare("equal", values, c.value(i, values->type()))});
  }
  return found;
}

/// IF and CASE: conditions at even places, each followed by its value, then perhaps the default.
Datum choose(const Call& c) {
  std::vector<size_t> places;
  for (size_t i = 1; i < c.size(); i += 2) places.push_back(i);
  if (c.size() % 2 == 1) places.push_back(c.size() - 1);
  std::vector<Datum> values = c.alike(places, c.hint);
  const TypePtr type = unify(values);
  Datum result = c.size() % 2 == 1 ? values.back() : Datum(arrow::MakeNullScalar(type));
  for (size_t i = c.size() / 2; i-- > 0;) {
    const Datum holds = call("coalesce", {c.evaluator.test(c.arg(2 * i), c.batch), Datum(false)});
    result = call("if_else", {holds, values[i], result});
  }
  return result;
}

Datum first_present(const Call& c) {
  std::vector<Datum> values = c.alike(c.all_places(), c.hint);
  values.back() = c.never_null(values.size() - 1, values.back());
  unify(values);
  return call("coalesce", values);
}

/// The optimizer drops all that follows a constant, so literals at the end are one string with commas.
Datum coalesce(const Call& c) {
  const size_t constant =
      std::ranges::find_if(c.expr.args, [](const Expr& arg) { return arg.is_literal(); }) -
      c.expr.args.begin();
  return with_arity(constant + 1, first_present)(c);
}

/// GREATEST and LEAST pass over nulls.
Function extreme(const char* beats) {
  return [=](const Call& c) {
    std::vector<Datum> values = c.alike(c.all_places(), c.hint);
    unify(values);
    Datum best = values[0];
    for (const Datum& value : std::span(values).subspan(1)) {
      best = call("coalesce", {call("if_else", {compare(beats, value, best), value, best}), value, best});
    }
    return best;
  };
}

Datum cast_call(const Call& call) {
  const TypePtr type = arrow_type(call.expr.type);
  if (!type) throw CannotRun("the executor cannot cast to an array, map, struct or interval");
  const Datum value = call.value(0);
  if ((is_timestamp(value.type()) && is_number(type)) || (is_number(value.type()) && is_timestamp(type)))
    call.require_utc();
  if (!call.evaluator.in_utc && is_text(value.type()) && is_timestamp(type) &&
      static_cast<const arrow::BooleanArray&>(*ends_in_zone(to_array(value, 1))).true_count() > 0)
    throw CannotRun("a string with a time zone converts to a timestamp only in UTC");
  return cast(value, type);
}

/// TRY_CAST gives null where CAST would wrap a number around, and takes no fraction in an integer's text.
Datum try_cast_call(const Call& c) {
  Datum result = cast_call(c);
  const Datum value = c.value(0);
  if (!is_integral(result.type())) return result;
  Datum fits(true);
  if (is_text(value.type())) {
    const arrow::compute::MatchSubstringOptions point(".");
    fits = call("invert", {call("match_substring", {value}, &point)});
  } else if (is_number(value.type())) {
    fits = call("equal", {call("trunc", {cast(value, arrow::float64())}), cast(result, arrow::float64())});
  }
  return call("if_else", {fits, result, arrow::MakeNullScalar(result.type())});
}

/// What `dropna` becomes. NaN counts as missing.
Datum enough_present(const Call& c) {
  const arrow::compute::NullOptions nan_is_null(true);
  Datum missing(0);
  for (size_t i = 1; i < c.size(); ++i)
    missing = call("add", {missing, cast(call("is_null", {c.value(i)}, &nan_is_null), arrow::int32())});
  const std::optional<double> least = c.arg(0).type.known() ? std::nullopt : parse_number(c.constant(0));
  if (!least) throw CannotRun("the plan does not print how many values atleastnnonnulls() asks for");
  return call("less_equal", {missing, Datum(c.size() - 1 - *least)});
}

Datum unchanged(const Call& call) { return call.value(0, call.hint); }

}  // namespace

Datum compare(const std::string& kernel, const Datum& left, const Datum& right) {
  const TypePtr type = comparison_type(left.type(), right.type());
  if (is_untyped(type)) return arrow::MakeNullScalar(arrow::boolean());
  const Datum a = cast(left, type), b = cast(right, type);
  // Arrow orders NaN otherwise than Spark, and compares decimals slowly.
  const bool by_ordinals =
      is_floating(type) ? has_nan(a) || has_nan(b) : is_decimal(type) && has_ordinals(type);
  return by_ordinals ? call(kernel, {as_ordinals(a), as_ordinals(b)}) : call(kernel, {a, b});
}

Datum is_among(const ArrayPtr& values, const ArrayPtr& list) {
  const arrow::compute::SetLookupOptions options(normalise_zeros(list),
                                                 arrow::compute::SetLookupOptions::INCONCLUSIVE);
  return call("is_in", {normalise_zeros(values)}, &options);
}

Functions logic_functions() {
  return {
      {Fn::Equal, comparison("equal")},
      {Fn::Less, comparison("less")},
      {Fn::LessOrEqual, comparison("less_equal")},
      {Fn::Greater, comparison("greater")},
      {Fn::GreaterOrEqual, comparison("greater_equal")},
      {Fn::NullSafeEqual, null_safe_equal},
      {Fn::And, connective("and_kleene")},
      {Fn::Or, connective("or_kleene")},
      {Fn::Not, [](const Call& c) { return call("invert", {c.evaluator.test(c.arg(0), c.batch)}); }},
      {Fn::IsNull, [](const Call& c) { return call("is_null", {c.value(0)}); }},
      {Fn::IsNotNull, [](const Call& c) { return call("is_valid", {c.value(0)}); }},
      {Fn::AtLeastNonNulls, enough_present},
      {Fn::In, is_in},
      {Fn::If, choose},
      {Fn::Case, choose},
      {Fn::Coalesce, coalesce},
      {Fn::Greatest, extreme("greater")},
      {Fn::Least, extreme("less")},
      {Fn::Cast, cast_call},
      {Fn::TryCast, try_cast_call},
      {Fn::NormalizeZero, [](const Call& call) { return normalise_zeros(call.column(0)); }},
      {Fn::Known, unchanged},
      {Fn::DynamicPruning, unchanged},
  };
}

}  // namespace planlint
