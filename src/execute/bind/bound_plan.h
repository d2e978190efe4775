#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "base/error.h"
#include "execute/bind/unlisted.h"
#include "execute/data/catalog.h"
#include "execute/operators/broadcasting.h"
#include "execute/operators/grouping.h"
#include "execute/operators/joining.h"

namespace planlint {

struct RunOptions {
  double max_pairs = 2e9;
  std::string time_zone;  ///< The session's. Empty takes the one that the plan prints, or else UTC.
  std::function<void(double done)> progress;  ///< Called from any thread.
};

/// A node of the plan, with the operator that gives its rows.
struct BoundNode {
  OperatorPtr op;       ///< Null if there is a problem. A node that changes no row shares its child's.
  std::string problem;  ///< Why it cannot be measured.
  bool early = false;   ///< A step that Spark takes within each partition, whose rows are not `op`'s.

  const Table* table = nullptr;
  std::shared_ptr<Joining> join;
  std::shared_ptr<Grouping> grouping;
  std::shared_ptr<Broadcasting> broadcast;

  std::optional<double> rows() const { return op && !early ? op->rows : std::nullopt; }
};

/// A plan tied to table data.
class BoundPlan {
 public:
  /// `total_scales` multiplies the counts and sums of some aggregates.
  BoundPlan(const Plan& plan, Catalog& catalog, const RunOptions& options,
            std::map<NodeId, double> total_scales = {});
  BoundPlan(const BoundPlan&) = delete;
  BoundPlan& operator=(const BoundPlan&) = delete;

  /// Runs each join and broadcast that can be run, with all that feeds it.
  void run();

  const BoundNode& operator[](NodeId id) const { return *nodes_[id]; }

  /// What is wrong with the data, each once.
  const std::vector<InputError>& errors() const { return errors_; }

 private:
  const BoundNode& bind(NodeId id);
  OperatorPtr input(NodeId id);
  OperatorPtr make_operator(NodeId id, BoundNode& bound);
  const Table& table_of(const Scan& scan);
  OperatorPtr bind_scan(NodeId id, BoundNode& bound);
  OperatorPtr bind_aggregate(NodeId id, BoundNode& bound);
  OperatorPtr bind_limit(NodeId id, BoundNode& bound);
  OperatorPtr bind_udfs(const Node& node);
  void bind_subquery(std::string_view name);

  /// Runs `work`, and gives why it failed, if it did.
  std::string attempt(const std::function<void()>& work);

  const Plan& plan_;
  Catalog& catalog_;
  std::string time_zone_;
  std::map<NodeId, double> total_scales_;
  UnlistedColumns unlisted_;
  Workspace workspace_;
  std::vector<std::optional<BoundNode>> nodes_;
  std::set<NodeId> reused_;
  std::map<const Table*, const Scan*> first_scans_;
  std::vector<InputError> errors_;
  double rows_to_read_ = 0;
  std::atomic<double> rows_read_ = 0;
};

}  // namespace planlint
