#include "execute/join/condition.h"

#include <algorithm>
#include <optional>

#include "execute/expr/evaluator.h"

namespace planlint {
namespace {

constexpr size_t kMostBranches = 32;

struct RelationSign {
  std::string_view sign;
  Relation forward;
  Relation mirrored;
};

constexpr RelationSign kRelationSigns[] = {
    {"=", Relation::Equal, Relation::Equal},  {"<=>", Relation::NullSafeEqual, Relation::NullSafeEqual},
    {"<", Relation::Less, Relation::Greater}, {"<=", Relation::LessOrEqual, Relation::GreaterOrEqual},
    {">", Relation::Greater, Relation::Less}, {">=", Relation::GreaterOrEqual, Relation::LessOrEqual}};

class ConditionSplitter {
 public:
  ConditionSplitter(const ColumnIds& build_columns, bool disjoint, Arena& arena)
      : build_columns_(build_columns), disjoint_(disjoint), arena_(arena) {}

  std::vector<Branch> split(Exprs parts) {
    std::vector<Branch> branches(1);
    for (const Expr& part : parts) add(branches[0], part);
    for (size_t i = 0; i < branches.size();) {
      std::vector<Branch> finer = refine(branches[i]);
      if (finer.empty() || branches.size() + finer.size() > kMostBranches) {
        ++i;
        continue;
      }
      branches.erase(branches.begin() + i);
      branches.insert(branches.end(), finer.begin(), finer.end());
    }
    return branches;
  }

 private:
  enum class Reads : uint8_t { Neither, Probe, Build, Both };

  Reads reads(const Expr& expr) const {
    int sides = 0;
    for (const ColumnId id : columns_of(expr)) sides |= std::ranges::count(build_columns_, id) > 0 ? 2 : 1;
    return static_cast<Reads>(sides);
  }

  std::optional<Comparison> as_comparison(const Expr& expr) const {
    const auto* sign = std::ranges::find(kRelationSigns, expr.text, &RelationSign::sign);
    if (expr.kind != ExprKind::Call || expr.args.size() != 2 || sign == std::end(kRelationSigns))
      return std::nullopt;
    const Expr &a = expr.args[0], &b = expr.args[1];
    if (reads(a) == Reads::Build && reads(b) == Reads::Probe) return Comparison{a, sign->forward, b};
    if (reads(a) == Reads::Probe && reads(b) == Reads::Build) return Comparison{b, sign->mirrored, a};
    return std::nullopt;
  }

  void add(Branch& branch, const Expr& condition) const {
    for (const Expr& part : conjuncts(condition)) {
      if (const std::optional<Comparison> comparison = as_comparison(part)) {
        (comparison->relation <= Relation::NullSafeEqual ? branch.keys : branch.bounds)
            .push_back(*comparison);
      } else {
        const Reads sides = reads(part);
        (sides == Reads::Both    ? branch.residual
         : sides == Reads::Build ? branch.build_tests
                                 : branch.probe_tests)
            .push_back(part);
      }
    }
  }

  Expr call(std::string_view name, std::initializer_list<Expr> args) { return make_call(name, args, arena_); }

  bool is_equality(const Expr& expr) const { return expr.is_call("=") && as_comparison(expr); }

  /// The choices of an OR. NOT IN becomes `a = b OR isnull(a = b)`, whose second half is two choices.
  std::vector<Expr> choices_of(const Expr& expr) {
    std::vector<Expr> choices;
    for (const Expr& choice : expr.is_call("or") ? expr.args : Exprs()) {
      if (choice.is_call("isnull") && choice.args.size() == 1 && is_equality(choice.args[0])) {
        for (const Expr& side : choice.args[0].args) choices.push_back(call("isnull", {side}));
      } else {
        choices.push_back(choice);
      }
    }
    return choices;
  }

  bool narrows(const Expr& choice) const {
    return std::ranges::any_of(conjuncts(choice), [&](const Expr& part) {
      return as_comparison(part) || reads(part) != Reads::Both;
    });
  }

  /// The branches into which one falls; none if it is best left whole.
  std::vector<Branch> refine(const Branch& branch) {
    for (size_t i = 0; i < branch.residual.size(); ++i) {
      const Expr& part = branch.residual[i];
      const bool unequal =
          part.is_call("not") && part.args.size() == 1 && is_equality(part.args[0]) && branch.bounds.empty();
      const std::vector<Expr> choices = unequal ? std::vector{make_call("<", part.args[0].args, arena_),
                                                              make_call(">", part.args[0].args, arena_)}
                                        : branch.keys.empty() ? choices_of(part)
                                                              : std::vector<Expr>();
      if (choices.empty() ||
          !std::ranges::all_of(choices, [&](const Expr& choice) { return narrows(choice); }))
        continue;
      Branch rest = branch;
      rest.residual.erase(rest.residual.begin() + i);
      std::vector<Branch> finer;
      for (const Expr& choice : choices) {
        add(finer.emplace_back(rest), choice);
        if (!disjoint_ || unequal) continue;
        const Expr not_true{.kind = ExprKind::Literal, .text = "false"};
        add(rest, call("not", {call("coalesce", {choice, not_true})}));
      }
      return finer;
    }
    return {};
  }

  const ColumnIds& build_columns_;
  bool disjoint_;
  Arena& arena_;
};

}  // namespace

std::vector<Branch> split_condition(Exprs conjuncts, const ColumnIds& build_columns, bool disjoint,
                                    Arena& arena) {
  return ConditionSplitter(build_columns, disjoint, arena).split(conjuncts);
}

}  // namespace planlint
