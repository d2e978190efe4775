#pragma once

#include "execute/join/prober.h"
#include "execute/operators/operator.h"

namespace planlint {

/// How the rows of one side of a join are matched, for scaling from a sample.
struct MatchProfile {
  double rows = 0;
  double keyed = 0;  ///< Those with no null among their keys.
  double matched = 0;
  double once = 0;
  double twice = 0;
  double pairs = 0;
  double squares = 0;  ///< The sum of each row's squared matches.
};

class Joining : public Operator {
 public:
  Joining(const Node& node, const OperatorPtr& left, const OperatorPtr& right);

  MatchProfile profile(Side side);

  /// If both sides read one table: that table, and the matches in which a row of it meets itself.
  std::optional<std::pair<const Table*, double>> self_matches();

 private:
  bool had_input() const override { return input_->rows != 0 && right_->rows != 0; }
  void produce(const Request& request, const Sink& sink) override;
  void guess_size();
  void read_condition(const Node& node);
  ProbeSpec spec_for(ProbeMode mode, const ColumnIds& wanted) const;

  /// What a side must give, for the columns wanted above.
  Request request_to(const Operator& side, const Request& request) const;

  void stream(Operator& probe, Operator& build, const ProbeSpec& spec, const Request& request,
              const Sink& sink);

  /// The probe side's rows, if the build side is large and they prove to be fewer.
  std::optional<Batch> collect_if_smaller(Operator& probe, const Operator& build, const Request& request);
  void join_to_large(const Batch& few, Operator& large, const ProbeSpec& spec, const Request& request,
                     const Sink& sink);
  void join_collected(const Batch& probe, const Batch& build, const ProbeSpec& spec, const Request& request,
                      const Sink& sink) const;

  Join join_;
  OperatorPtr right_;
  std::vector<Expr> condition_;  ///< The keys' equalities come first.
  bool probe_may_be_small_ = true;
};

}  // namespace planlint
