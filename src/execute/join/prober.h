#pragma once

#include <cstdint>
#include <memory>

#include "execute/join/dictionary_join.h"

namespace planlint {

/// What a join gives for a row of its probe side. A right join is a left join with the sides swapped.
enum class ProbeMode : uint8_t {
  Inner,
  Outer,      ///< Its matches, or itself with nulls.
  Single,     ///< As Outer, where a second match is an error: a correlated scalar subquery.
  Semi,       ///< Itself, if it has a match.
  Anti,       ///< Itself, if it has none.
  Unmatched,  ///< Itself with nulls, if it has none: the second half of a full join.
  Existence,  ///< Itself, and whether it has a match.
};

struct ProbeSpec {
  ProbeMode mode = ProbeMode::Inner;
  Exprs condition;  ///< Conjuncts, the keys' equalities among them.
  ColumnIds wanted;
  ColumnId exists = 0;
  double max_pairs = 0;
};

/// Joins batches to a build side, from any thread. It lists pairs only where a column of the build side is
/// wanted: otherwise a probe row's matches become its weight.
class Prober {
 public:
  Prober(ProbeSpec spec, Batch build, const Batch& probe_shape, const Evaluator& evaluator);

  void join(const Batch& rows, const Sink& sink) const;

  /// The weight of each row's matches.
  Vec<double> count(const Batch& probe) const;

 private:
  void index(const Batch& probe_shape, const Evaluator& evaluator);
  bool is_costly() const;

  ProbeSpec spec_;
  Batch build_;
  bool lists_pairs_;
  bool was_costly_ = false;  ///< Before the build side was merged.
  Arena arena_;
  PairBudget budget_;
  std::vector<std::unique_ptr<Matcher>> matchers_;
  std::unique_ptr<DictionaryJoin> by_dictionary_;
};

}  // namespace planlint
