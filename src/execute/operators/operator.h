#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "execute/data/kept_column.h"
#include "execute/expr/evaluator.h"
#include "execute/operators/caveats.h"
#include "plan/plan.h"

namespace planlint {

class Operator;
class Table;
using OperatorPtr = std::shared_ptr<Operator>;

struct ColumnInfo {
  ColumnId id = 0;
  std::string_view name;
  TypePtr type;         ///< Null if there is a problem.
  std::string problem;  ///< Why it cannot be computed. That stops only what reads it.
  Caveats caveats;
  bool hidden = false;                  ///< Not part of the row as Spark holds it.
  const Table* numbers_rows = nullptr;  ///< It is the number of a row in this table.
};

/// What the operators of one plan share.
struct Workspace {
  Evaluator evaluator;
  Arena arena;
  std::map<std::string_view, std::function<void()>> subquery_runs;  ///< Each fills `evaluator.subqueries`.
  std::map<std::string_view, ColumnInfo> subquery_results;
  std::map<std::pair<const Table*, std::string>, KeptColumn> columns_read;  ///< By name, type and time zone.
  double max_pairs = 0;
  std::function<void(double rows)> on_rows_read;  ///< Called from any thread.

  /// An id that no column of the plan has.
  ColumnId new_id() { return next_id++; }
  ColumnId next_id = std::numeric_limits<ColumnId>::min();
};

struct Request {
  ColumnIds columns;
  bool in_order = false;  ///< The batches must come one at a time, and the same way in every run.

  Request with(const ColumnIds& more) const;
};

/// A step of a plan, checked and ready to run. Its constructor throws CannotRun if its rows cannot be told.
/// It computes only the columns that are asked for, and may run more than once.
class Operator {
 public:
  explicit Operator(Workspace& workspace) : workspace_(workspace) {}
  virtual ~Operator() = default;

  /// Each batch has rows, and just the columns asked for.
  void run(const Request& request, const Sink& sink);

  /// The same, but columns may come encoded.
  void run_encoded(const Request& request, const Sink& sink);

  Batch collect(const Request& request) {
    return *collect_up_to(std::numeric_limits<double>::infinity(), request);
  }

  /// Gives up once it has more than so many rows.
  std::optional<Batch> collect_up_to(double most_rows, const Request& request);

  /// A batch with no rows and every column that can be computed.
  Batch shape() const;

  const ColumnInfo* find(ColumnId id) const;
  std::vector<ColumnInfo> visible_columns() const;

  Workspace& workspace() const { return workspace_; }

  /// Those of the ids that are its columns.
  ColumnIds own(const ColumnIds& ids) const;

  std::vector<ColumnInfo> columns;
  Caveats caveats;                ///< Of its rows.
  std::string layout_assumption;  ///< Of which columns there are, and their order.
  double size_hint = 0;    ///< Roughly its rows if nothing were filtered, for choosing a join's build side.
  double kept_share = 1;   ///< Roughly the share of those that is left. It may be far off.
  bool is_shared = false;  ///< Something in it runs for other operators too, so it must not run beside them.
  std::optional<double> rows;  ///< Set once it has run.

 protected:
  /// Starts with the input's columns and caveats.
  explicit Operator(const OperatorPtr& input);

  virtual void produce(const Request& request, const Sink& sink) = 0;

  /// After the run: whether its own expressions had any row to decide on.
  virtual bool had_input() const { return input_->rows != 0; }

  /// The column that an expression makes of `inputs`, with the problem if it cannot be computed.
  ColumnInfo describe(const Expr& expr, const std::vector<ColumnInfo>& inputs, const TypePtr& hint = nullptr);

  /// The same, for an expression that decides its rows: a problem is thrown, and the caveats become its own.
  ColumnInfo require(const Expr& expr, const std::vector<ColumnInfo>& inputs, const TypePtr& hint = nullptr);

  const Evaluator& evaluator() const { return workspace_.evaluator; }

  Workspace& workspace_;
  OperatorPtr input_;

 private:
  std::vector<std::string_view> subqueries_;
};

Batch shape_of(const std::vector<ColumnInfo>& columns);

/// A reference to the column.
Expr column_expr(const ColumnInfo& column);

/// All that `run` gives to its sink, with the columns of `shape`.
Batch collect(const Batch& shape, const std::function<void(const Sink&)>& run);

/// Hands a large batch on in slices: on all cores, unless the request is for order.
void hand_on(const Batch& batch, const Request& request, const Sink& sink);

}  // namespace planlint
