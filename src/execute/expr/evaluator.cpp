#include "execute/expr/evaluator.h"

#include <fmt/core.h>

#include <list>
#include <numeric>

#include "base/text.h"
#include "execute/expr/function.h"
#include "execute/expr/literal.h"
#include "read/capture.h"

namespace planlint {
namespace {

const Functions& all_functions() {
  static const Functions all = [] {
    Functions functions = logic_functions();
    functions.merge(number_functions());
    functions.merge(text_functions());
    functions.merge(time_functions());
    functions.merge(nested_functions());
    functions.merge(hash_functions());
    return functions;
  }();
  return all;
}

}  // namespace

Datum Evaluator::value(const Expr& expr, const Batch& batch, const TypePtr& hint) const {
  if (expr.withheld || std::ranges::any_of(expr.args, &Expr::withheld)) throw CannotRun(kWithheldValue);
  switch (expr.kind) {
    case ExprKind::Column:
      if (const ArrayPtr column = batch.find(expr.id)) return decoded(column);
      throw CannotRun(fmt::format("the plan does not say how {} is computed", expr.text));
    case ExprKind::Literal: return literal_value(expr, hint);
    case ExprKind::Alias: return value(expr.args[0], batch, expr.type.known() ? arrow_type(expr.type) : hint);
    case ExprKind::Subquery:
      if (assumed_subqueries.contains(expr.text)) throw CannotRun(kSubqueryNotPrinted);
      return Call{*this, expr, batch}.subquery_value(expr);
    case ExprKind::Call: {
      const Expr call = invoked(expr);
      const auto found = all_functions().find(call.fn);
      if (found == all_functions().end()) {
        throw CannotRun(fmt::format("the executor cannot run {}()", shorten(call.text, 60)));
      }
      return found->second({*this, call, batch, hint});
    }
    default: throw CannotRun("the plan cuts short or garbles " + shorten(expr.text, 60));
  }
}

ArrayPtr Evaluator::encoded_column(const Expr& expr, const Batch& batch, const TypePtr& hint) const {
  const Expr& named = expr.kind == ExprKind::Alias ? expr.args[0] : expr;
  const ArrayPtr held = named.is_column() ? batch.find(named.id) : nullptr;
  return held ? held : column(expr, batch, hint);
}

Datum Evaluator::test(const Expr& condition, const Batch& batch) const {
  const auto holds_for = [&](const Batch& rows) {
    return Call::expect(value(condition, rows, arrow::boolean()), arrow::boolean());
  };
  if (std::ranges::none_of(batch.columns, [](const ArrayPtr& column) { return is_encoded(*column); }))
    return holds_for(batch);
  Batch read = batch.select(columns_of(condition));
  for (ArrayPtr& column : read.columns) {
    if (is_encoded(*column) && dictionary_of(*column)->length() > read.rows / 2) column = decoded(column);
  }
  if (read.columns.size() != 1 || !is_encoded(*read.columns[0])) return holds_for(read);
  // A test of one column of few values is made once for each value, and once for null.
  const ArrayPtr known = dictionary_of(*read.columns[0]);
  const ArrayPtr values = concatenate({known, nulls(known->type(), 1)});
  const ArrayPtr results = to_array(holds_for({values->length(), read.ids, {values}}), values->length());
  ArrayPtr places = indices_of(*read.columns[0]);
  if (places->null_count() > 0)
    places = call("coalesce", {places, Datum(static_cast<int32_t>(known->length()))}).make_array();
  return decoded(encoded(results, places));
}

ColumnIds columns_of(Exprs exprs) {
  ColumnIds ids;
  for (const Expr& expr : exprs) {
    walk(expr, [&](const Expr& part) {
      if (part.is_column()) add_ids(ids, {part.id});
    });
  }
  return ids;
}

bool needs_hint(const Expr& expr) {
  if (expr.is_literal()) return !expr.type.known();
  if (expr.args.empty() || !is_choice(expr, expr.args.size() - 1)) return false;
  for (size_t i = 0; i < expr.args.size(); ++i) {
    if (is_choice(expr, i) && !needs_hint(expr.args[i])) return false;
  }
  return true;
}

const Expr& Call::arg(size_t i) const {
  if (i >= size()) throw CannotRun(fmt::format("{}() has too few arguments", expr.text));
  return expr.args[i];
}

std::vector<size_t> Call::all_places() const {
  std::vector<size_t> places(std::max<size_t>(size(), 1));
  std::iota(places.begin(), places.end(), 0);
  return places;
}

std::string Call::constant(size_t i) const {
  if (!arg(i).is_literal())
    throw CannotRun(fmt::format("argument {} of {}() is not a constant", i + 1, expr.text));
  if (holds_withheld_value(arg(i).text)) throw CannotRun(kWithheldValue);
  return std::string(arg(i).text);
}

Datum Call::expect(const Datum& value, const TypePtr& type) {
  const TypePtr& own = value.type();
  if (own->id() != type->id() && !is_untyped(own) && !(is_text(own) && is_text(type))) {
    throw CannotRun("a " + type_name(*own) + " stands where a " + type_name(*type) + " belongs");
  }
  return is_untyped(own) ? cast(value, type) : value;
}

std::shared_ptr<arrow::Int64Array> Call::micros(size_t i) const {
  const ArrayPtr times = column(i, timestamp_type());
  if (is_number(times->type())) expect(times, timestamp_type());
  return as_longs(cast(times, timestamp_type()));
}

std::vector<Datum> Call::alike(const std::vector<size_t>& places, const TypePtr& fallback) const {
  std::vector<Datum> values(places.size());
  TypePtr type = arrow::null();
  for (size_t i = 0; i < places.size(); ++i) {
    if (needs_hint(arg(places[i]))) continue;
    values[i] = value(places[i]);
    type = common_type(type, values[i].type());
  }
  if (is_untyped(type)) {
    std::vector<std::string_view> texts;
    for (const size_t place : places) {
      if (arg(place).is_literal()) texts.push_back(arg(place).text);
    }
    type = fallback ? fallback : type_of_literals(texts);
  }
  for (size_t i = 0; i < places.size(); ++i) {
    if (needs_hint(arg(places[i]))) values[i] = value(places[i], type);
  }
  return values;
}

ArrayPtr Call::subquery_rows(const Expr& subquery) const {
  const auto found = evaluator.subqueries.find(subquery.text);
  if (found == evaluator.subqueries.end())
    throw CannotRun("the plan does not print " + std::string(subquery.text));
  return found->second;
}

Datum Call::subquery_value(const Expr& subquery) const {
  const ArrayPtr rows = subquery_rows(subquery);
  if (rows->length() > 1) throw CannotRun("a scalar subquery gives more than one row");
  return rows->length() == 0 ? arrow::MakeNullScalar(rows->type()) : ok(rows->GetScalar(0));
}

Function with_arity(size_t arity, const Function& function) {
  return [=](const Call& call) {
    if (call.size() <= arity) return function(call);
    std::vector<Expr> args;
    std::list<std::string> texts;
    for (const Expr& arg : call.expr.args) {
      if (arg.is_literal() && !args.empty() && args.back().is_literal()) {
        args.back().text = texts.emplace_back(fmt::format("{}, {}", args.back().text, arg.text));
      } else {
        args.push_back(arg);
      }
    }
    if (args.size() != arity)
      throw CannotRun(
          fmt::format("the plan does not show which commas in {}() are part of a string", call.expr.text));
    Expr mended = call.expr;
    mended.args = args;
    return function({call.evaluator, mended, call.batch, call.hint});
  };
}

TypePtr unify(std::vector<Datum>& values) {
  TypePtr type = arrow::null();
  for (const Datum& value : values) type = common_type(type, value.type());
  for (Datum& value : values) value = cast(value, type);
  return type;
}

}  // namespace planlint
