#pragma once

#include <map>
#include <optional>
#include <vector>

#include "estimate/estimate.h"
#include "execute/bind/bound_plan.h"
#include "execute/projection/key_cut.h"

namespace planlint {

/// A node's rows at the table sizes of the statistics.
struct Scaled {
  Projection rows;
  double count = 0;      ///< In the sample.
  double scale = 1;      ///< What a row of the sample stands for.
  bool sampled = false;  ///< False if all below was run at full size, so that the count is exact.
  KeyCut cut;
};

/// Scales the counts of a run, taking each table's data to be a uniform sample of its own, unless it is
/// marked as cut along a key.
class Projector {
 public:
  /// `estimates` are those made without the data.
  Projector(const Plan& plan, const BoundPlan& run, const Statistics& statistics, const Estimates& estimates);

  /// Empty where the node did not run, or is above an input of which the sample has no row.
  const std::optional<Scaled>& operator[](NodeId id);

  /// What each aggregate's counts and sums must be multiplied by.
  std::map<NodeId, double> total_scales();

 private:
  std::optional<Scaled> project(NodeId id);
  Scaled of_scan(NodeId id, double count) const;
  Scaled of_window_test(NodeId id, double count, const Scaled& input) const;
  Scaled of_groups(NodeId id, double count, const Scaled& input) const;
  std::optional<Scaled> of_join(NodeId id, double count, const Scaled& left, const Scaled& right) const;
  std::optional<Scaled> of_join_on_cut(NodeId id, double count, const Scaled& left,
                                       const Scaled& right) const;
  KeyCut cut_of(NodeId id, const Scaled& rows);
  Projection of_pairs(NodeId id, const MatchProfile* profiles, const Scaled* sides) const;
  std::optional<double> prior(NodeId id) const;
  double table_scale(const Table& table) const;

  const Plan& plan_;
  const BoundPlan& run_;
  const Estimates& estimates_;
  std::map<const Table*, double> full_rows_;
  std::map<NodeId, std::optional<Scaled>> known_;
};

/// The bytes of a broadcast whose rows grow from those measured.
Projection project_bytes(const RelationShape& measured, const Projection& rows, const SparkConf& conf);

}  // namespace planlint
