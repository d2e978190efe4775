#pragma once

#include <array>

#include "estimate/relation.h"
#include "plan/plan.h"

// The two questions on which estimates of rows go most wrong. The rest of the estimator is bookkeeping, and
// works with any model that answers them.

namespace planlint {

/// For a condition of which nothing is known.
constexpr double kAssumedSelectivity = 0.5;

/// Statistics often say that a negation or an anti join leaves nothing, but its author expects something.
constexpr double kLeastSelectivity = 0.01;

/// What a condition says of one column or expression.
struct Restriction {
  const Expr* subject = nullptr;
  Column column;           ///< Before the filter.
  double selectivity = 1;  ///< Among the values that are not null. No null passes.
  bool guessed = false;
  std::optional<double> values;  ///< How many an equality or IN leaves.
  std::optional<double> low;
  std::optional<double> high;
  bool low_included = true;
  bool high_included = true;

  struct Literal {
    std::string_view text;
    std::optional<double> number;
  };
  std::vector<Literal> literals;      ///< The values that an equality or IN leaves.
  bool is_partly_understood = false;  ///< The range and the literals are not all that is asked of it.
};

struct FilterEstimate {
  double selectivity = 1;
  /// Where it also keeps only the top rows of each window, the fraction that those are. No group is lost.
  std::optional<double> top_fraction;
  bool guessed = false;
  LikelyError error;  ///< Beside that of guesses.
  std::vector<Restriction> restrictions;

  /// The other conjuncts, such as an OR, each with its selectivity.
  std::vector<std::pair<const Expr*, double>> others;

  std::optional<Joint> joint;  ///< Of the rows that pass, if it differs from the input's.
};

/// One side of a join, seen through its keys.
struct JoinSide {
  JoinSide(const Relation& relation, Exprs key_exprs);

  const Relation& relation;
  double rows;
  std::vector<Column> keys;
  bool has_unique_key = false;  ///< One of the keys is unique in its table.
  double table_rows = 1;
  DistinctValues distinct{1, 1};  ///< Of the keys together.
  double matchable = 1;           ///< The fraction of rows with no null key.
  std::optional<double> max_degree;
};

struct JoinEstimate {
  double key_values = 1;             ///< How many keys the two sides draw from.
  double key_selectivity = 1;        ///< The fraction of all pairs whose keys match.
  double condition_selectivity = 1;  ///< The fraction of those that meet the rest of the condition.

  LikelyError error;
  Joint pairs;  ///< Of the pairs that match.

  /// Of each side's rows, the fraction whose key the other has, where the model knows better than by the
  /// number of keys.
  std::array<std::optional<double>, 2> with_partner;
  std::optional<Joint> left_with_partner;
};

class CardinalityModel {
 public:
  virtual ~CardinalityModel() = default;

  virtual FilterEstimate filter(const Expr& condition, const Relation& input) const = 0;

  /// A join `on_keys` has keys even where the plan does not print them. `condition` may be null.
  virtual JoinEstimate join(const JoinSide& left, const JoinSide& right, bool on_keys,
                            const Expr* condition) const = 0;
};

/// The two sides of a join, and what a model says of them. The relations must outlive it.
struct JoinMatch {
  JoinMatch(const Node& join, const Relation& left_rows, const Relation& right_rows,
            const CardinalityModel& model);

  JoinSide left;
  JoinSide right;
  bool on_keys;
  JoinEstimate pairs;
};

/// The model that goes by each column's distinct count, most common values and histogram.
const CardinalityModel& column_model();

/// The model that goes by the tables' synopses, and by `column_model()` for whatever they do not cover.
const CardinalityModel& synopsis_model();

}  // namespace planlint
