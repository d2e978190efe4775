#pragma once

#include "execute/columns/run.h"
#include "execute/join/axis.h"

namespace planlint {

/// The build side's rows in the order of their keys, then of their position on a first axis. So the matches
/// of a probe row lie in one run, within which a second axis may choose.
class SortedRows {
 public:
  /// Leaves out the rows whose key is negative. Either axis, and `weights`, may be null.
  SortedRows(const Rows& keys, int32_t key_limit, const OrdinalAxis* first, const OrdinalAxis* second,
             const double* weights);

  Run with_key(int32_t key) const { return key < 0 ? Run() : Run{starts_[key], starts_[key + 1]}; }

  /// Cuts each key's run down to the part that lies in its stretch of the first axis.
  void cut_to_first(Vec<Run>& runs, const Vec<Stretch>& stretches) const;

  /// A part of `run`, of one key, outside which nothing lies in the stretch of the second axis. Where the
  /// axes rise together, as the starts and ends of ranges do, little else is left in it.
  Run around_second(Run run, Stretch stretch) const;

  /// Gives the rows in their order here, and from then on calls each by its place.
  Rows renumber();

  void list_rows(Run run, int32_t* rows) const;
  int64_t second(int32_t place) const { return second_[place]; }
  double weight(Run run) const {
    return totals_.empty() ? run.size() : totals_[run.end] - totals_[run.begin];
  }

  /// Adds the weight of the rows of each run that lie in its stretch of the second axis to `sums`.
  void weigh_within_second(const Vec<Run>& runs, const Vec<Stretch>& stretches, Vec<double>& sums) const;

 private:
  void index_second(const OrdinalAxis& axis);
  void sweep(const Vec<Run>& runs, const Vec<Stretch>& stretches, Vec<double>& sums) const;

  Rows starts_;         ///< By key.
  Rows rows_;           ///< Empty once each is called by its place.
  Vec<double> totals_;  ///< The weight before each place.
  Vec<int64_t> first_;
  Vec<int64_t> second_;
  Vec<Stretch> up_to_;    ///< What the second axis spans among the key's rows up to each place.
  Vec<Stretch> onwards_;  ///< And from each place on.
  Rows by_second_;        ///< The places.
};

}  // namespace planlint
