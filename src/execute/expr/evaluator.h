#pragma once

#include <map>
#include <set>
#include <string_view>

#include "execute/columns/batch.h"
#include "plan/expr.h"

namespace planlint {

constexpr const char* kSubqueryNotPrinted =
    "the plan does not print the result of a subquery; explain('formatted') does";

/// Computes expressions with Spark's semantics. It throws CannotRun on one that it does not know, so a batch
/// with no rows both checks an expression and tells its type. The batch may be encoded.
class Evaluator {
 public:
  /// A plan prints no type with a literal, so `hint` is the type that its place suggests.
  Datum value(const Expr& expr, const Batch& batch, const TypePtr& hint = nullptr) const;

  ArrayPtr column(const Expr& expr, const Batch& batch, const TypePtr& hint = nullptr) const {
    return to_array(value(expr, batch, hint), batch.rows);
  }

  /// The same, but a column that is only named comes as it is in the batch, which may be encoded.
  ArrayPtr encoded_column(const Expr& expr, const Batch& batch, const TypePtr& hint = nullptr) const;

  Datum test(const Expr& condition, const Batch& batch) const;

  /// Each subquery's rows, by name. Until it has run, an empty array of its type.
  std::map<std::string_view, ArrayPtr> subqueries;

  /// Those whose result the plan does not print. Only a comparison can show it to be their one function.
  std::set<std::string_view> assumed_subqueries;

  bool in_utc = true;  ///< Whether that is the session's time zone.
};

/// The columns that the expressions read, each once.
ColumnIds columns_of(Exprs exprs);
inline ColumnIds columns_of(const Expr& expr) { return columns_of({&expr, 1}); }

/// Whether the plan leaves its type to be told from its place: a literal, or a choice among literals.
bool needs_hint(const Expr& expr);

}  // namespace planlint
