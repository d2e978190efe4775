#include "plan/expr.h"

#include <algorithm>

#include "base/text.h"

namespace planlint {

const Expr& without_wrappers(const Expr& expr) {
  if (expr.kind != ExprKind::Call || expr.args.empty()) return expr;
  for (const std::string_view wrapper :
       {"cast", "try_cast", "ansi_cast", "knownfloatingpointnormalized", "normalizenanandzero",
        "knownnotnull", "promote_precision", "CheckOverflow", "UnscaledValue", "MakeDecimal", "assertnotnull",
        "rpad"}) {
    if (equals_ignoring_case(expr.text, wrapper)) return without_wrappers(expr.args[0]);
  }
  // CHAR columns: staticinvoke(class, type, readSidePadding, column, ...) and, from Spark 4,
  // static_invoke(CharVarcharCodegenUtils.readSidePadding(column, length)).
  if (expr.text == "staticinvoke" && expr.args.size() > 3 && expr.args[2].text == "readSidePadding") {
    return without_wrappers(expr.args[3]);
  }
  const Expr& inner = expr.args[0];
  if (expr.text == "static_invoke" && inner.text.ends_with(".readSidePadding") && !inner.args.empty()) {
    return without_wrappers(inner.args[0]);
  }
  return expr;
}

std::string_view without_step(std::string_view function) {
  for (const std::string_view step : {"partial_", "merge_", "finalmerge_"}) consume(function, step);
  return function;
}

bool same_expr(const Expr& a, const Expr& b) {
  if (a.is_column() && b.is_column()) return a.id == b.id;
  return a.kind == b.kind && a.id == b.id && a.text == b.text && (!a.is_call("cast") || a.type == b.type) &&
         std::ranges::equal(a.args, b.args, same_expr);
}

std::vector<std::string_view> set_values(const Expr& set) {
  std::vector<std::string_view> values;
  if (!set.text.empty()) values = split(set.text, ", ");
  if (!values.empty() && values.back().starts_with("... ")) values.pop_back();
  return values;
}

Expr make_call(std::string_view name, Exprs args, Arena& arena) {
  return {.kind = ExprKind::Call, .text = name, .args = arena.copy(args)};
}

const Expr* all_of(Exprs conditions, Arena& arena) {
  if (conditions.size() < 2) return conditions.empty() ? nullptr : arena.copy(conditions).data();
  std::vector<Expr> parts;
  for (const Expr& condition : conditions) {
    const Exprs inner = conjuncts(condition);
    parts.insert(parts.end(), inner.begin(), inner.end());
  }
  const Expr call = make_call("and", parts, arena);
  return arena.copy(Exprs(&call, 1)).data();
}

bool is_deterministic(const Expr& expr) {
  return !has_part(expr, [](const Expr& part) {
    return part.kind == ExprKind::Call &&
           is_one_of(lower(part.text),
                     "rand randn random randstr uniform uuid shuffle monotonically_increasing_id "
                     "spark_partition_id input_file_name reflect java_method");
  });
}

}  // namespace planlint
