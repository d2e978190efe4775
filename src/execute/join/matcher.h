#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "execute/expr/evaluator.h"
#include "execute/join/condition.h"
#include "execute/join/key_index.h"
#include "execute/join/sorted_rows.h"

namespace planlint {

/// Limits the pairs that a join visits one by one. Those that it only counts are free.
class PairBudget {
 public:
  explicit PairBudget(double limit) : limit_(limit) {}

  /// Throws OverLimit before the work, not after it.
  void spend(double pairs);

 private:
  double limit_;
  std::atomic<double> spent_ = 0;
};

/// Takes pairs that match, as a probe row and a build row each.
using PairSink = std::function<void(const Rows& probe, const Rows& build)>;

/// Both sides' wanted columns for each pair, encoded, and weighted by the product of their weights.
Batch pair_rows(const Batch& probe, const Rows& probe_rows, const Batch& build, const Rows& build_rows,
                const ColumnIds& wanted);

/// The index of a build side for one branch of a condition. Once built, it serves many threads.
class Matcher {
 public:
  /// `probe_shape` is a batch of the probe side, for its types. `list_pairs` says whether `pairs` will be
  /// used.
  Matcher(Branch branch, const Batch& build, const Batch& probe_shape, bool list_pairs,
          const Evaluator& evaluator, PairBudget& budget);

  /// Adds the weight of each probe row's matches to `matches`.
  void count(const Batch& probe, Vec<double>& matches) const;

  void pairs(const Batch& probe, const PairSink& sink) const;

  /// The build side as `pairs` numbers its rows.
  const Batch& build() const { return build_; }

  /// A sink for `pairs` that does what `count` does.
  PairSink adding_to(Vec<double>& matches) const;

  /// Whether a probe row has one match at most, so that listing the pairs costs no more than counting them.
  bool is_lookup() const { return !only_rows_.empty(); }

  /// Whether a probe row costs so much more than a look-up that it pays to merge alike rows first.
  bool is_costly() const { return costly_; }

  /// The same for a build row. Where pairs are only counted, it has cost all that it will.
  bool has_costly_build() const { return costly_ && visits_pairs_; }

 private:
  struct BoundAxis {
    OrdinalAxis axis;
    std::vector<Comparison> bounds;
  };
  struct Candidates {
    Vec<Run> runs;
    Vec<Stretch> second;  ///< Empty if there is no second axis.
    double pairs = 0;
  };

  void index_keys(const Batch& probe_shape);
  void index_bounds(const Batch& probe_shape);
  TypePtr type_of(const Comparison& comparison, const Batch& probe_shape) const;
  Expr with_build_tests_made(const Expr& test);
  void drop_failing(Rows& keys, const std::vector<Expr>& tests, const Batch& batch) const;
  Rows find_keys(const Batch& probe) const;
  Vec<Stretch> stretches_on(const BoundAxis& axis, const Batch& probe) const;
  Candidates find_candidates(const Batch& probe) const;
  Candidates paid_candidates(const Batch& probe) const;
  void visit_pairs(const Batch& probe, const Candidates& found, Run rows, const PairSink& sink) const;
  void count_pairs(const Batch& probe, Vec<double>& matches) const;
  void keep_residual(const Batch& probe, Rows& probe_rows, Rows& build_rows) const;

  Branch branch_;
  Batch build_;
  const Evaluator& evaluator_;
  PairBudget& budget_;
  std::vector<TypePtr> key_types_;
  std::optional<KeyIndex> keys_;
  std::vector<BoundAxis> axes_;       ///< At most two. Other bounds join the residual.
  Rows only_rows_;                    ///< By key, where none has two. Shifted by one, for -1.
  Vec<double> key_weights_;           ///< All that a count on keys alone needs. Shifted likewise.
  std::optional<SortedRows> sorted_;  ///< For all else.
  Arena arena_;
  bool costly_ = false;
  bool visits_pairs_ = false;
};

}  // namespace planlint
