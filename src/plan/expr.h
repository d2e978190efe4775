#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "plan/type.h"

namespace planlint {

enum class ExprKind : uint8_t {
  Column,    ///< `text` and `id`. Where a file masks its ids (`#X`), the id derives from the name.
  Literal,   ///< `text` as printed. Spark prints no quotes or type, so `5` or `null` may be a string.
  Call,      ///< `text(args)`. See below for operators. `id` is set on a Python UDF.
  Alias,     ///< `args[0] AS text#id`.
  Subquery,  ///< A subquery's result. `text` is the name of its Op::Subquery node.
  List,      ///< `[args]`.
  Set,       ///< The values of an INSET: `text` as printed, `id` their number with those left out, or -1.
  Omitted,   ///< `... id more fields`, at the end of a list.
  Opaque,    ///< `text` that we could not parse. `args` holds the columns that it mentions.
};

/// A node of an expression. It is a cheap view: its text and arguments live in the plan's arena.
///
/// Operators are calls, with these names:
///   = <=> < <= > >= + - * / % div & | ^ ~ and unary -     not(x)      and(a, b, ...), or(a, b, ...),
///   flattened cast(x), try_cast(x), with `type`                     in(x, a, b, ...), where `a` may be a Set
///   or Subquery like(x, pattern), rlike(x, pattern)                   if(c, a, b), case(c1, v1, c2, v2,
///   ...[, else])
///   .(x, Literal field), [](x, index)                     distinct(x, ...), the only argument of its
///   aggregate filter_where(aggregate, condition)                    over(function,
///   windowspecdefinition(...)) asc(x), desc(x), asc_nulls_last(x), desc_nulls_first(x)
/// Other functions keep the name and case that Spark prints: `isnotnull`, `StartsWith`, `UnscaledValue`.
struct Expr {
  ExprKind kind = ExprKind::Opaque;
  Type type;  ///< Where the plan says: a cast, a column's `L` suffix, anything in toJSON.
  int64_t id = -1;
  std::string_view text;
  std::span<const Expr> args;

  bool is_call(std::string_view name) const { return kind == ExprKind::Call && text == name; }
  /// An aggregate function with a FILTER clause, and no UDF of that name.
  bool is_filtered() const { return is_call("filter_where") && args.size() == 2; }
  bool is_column() const { return kind == ExprKind::Column; }
  bool is_literal() const { return kind == ExprKind::Literal; }
};

using Exprs = std::span<const Expr>;

/// Calls `visit` on the expression and all below it, parents first.
template <class Visit>
void walk(const Expr& expr, const Visit& visit) {
  visit(expr);
  for (const Expr& arg : expr.args) walk(arg, visit);
}

/// Whether the expression or any below it passes the test.
template <class Test>
bool has_part(const Expr& expr, const Test& test) {
  return test(expr) || std::ranges::any_of(expr.args, [&](const Expr& arg) { return has_part(arg, test); });
}

Expr make_call(std::string_view name, Exprs args, Arena& arena);

/// The AND of the conditions, in the arena; null if there are none.
const Expr* all_of(Exprs conditions, Arena& arena);

/// Whether it gives the same for the same row.
bool is_deterministic(const Expr& expr);

/// The parts of an AND, or the expression alone.
inline Exprs conjuncts(const Expr& expr) { return expr.is_call("and") ? expr.args : Exprs(&expr, 1); }

/// The expression below any casts and wrappers that keep values apart: padding, NaN normalisation, hints.
const Expr& without_wrappers(const Expr& expr);

/// "sum" for "partial_sum", "merge_sum" and "finalmerge_sum", the steps of an aggregate.
std::string_view without_step(std::string_view function);

/// Compares structure, names and ids.
bool same_expr(const Expr& a, const Expr& b);

/// The printed values of a Set. There are fewer than its `id` if Spark left some out.
std::vector<std::string_view> set_values(const Expr& set);

/// "sum(amount#46)" becomes "sum(amount)".
std::string without_ids(std::string_view text);

/// What to write before a column's name, such as "o.".
using ColumnPrefix = std::function<std::string(const Expr& column)>;

/// SQL-like text with no ids, for messages and fingerprints. It stops growing soon after `limit` bytes.
std::string to_sql(const Expr& expr, size_t limit = 300, const ColumnPrefix& prefix = {});

}  // namespace planlint
