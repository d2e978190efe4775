#include "execute/bind/bound_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "execute/bind/aggregate_results.h"
#include "execute/bind/aggregate_steps.h"
#include "execute/operators/operators.h"
#include "read/time_zone.h"

namespace planlint {
namespace {

/// The column of a subquery that its user gets. A pruning subquery's is the key of its broadcast.
const ColumnInfo* result_column(const Plan& plan, NodeId id, const Operator& rows) {
  while (plan[id].op == Op::Passthrough || plan[id].reuses != kNoNode)
    id = plan[id].reuses != kNoNode ? plan[id].reuses : plan[id].children[0];
  const std::vector<ColumnInfo> visible = rows.visible_columns();
  const Broadcast* broadcast = plan[id].as<Broadcast>();
  if (broadcast == nullptr || !broadcast->hashed)
    return visible.size() == 1 ? rows.find(visible[0].id) : nullptr;
  const std::optional<int> place = broadcast->key_position;
  return place && *place < std::ssize(visible) ? rows.find(visible[*place].id) : nullptr;
}

/// Whether the plan shows that two scans read different tables.
bool read_different_tables(const Scan& a, const Scan& b) {
  if (!a.table.empty() && !b.table.empty()) return !equals_ignoring_case(a.table, b.table);
  const auto is_whole = [](std::string_view path) { return !path.empty() && !path.ends_with("..."); };
  return is_whole(a.location) && is_whole(b.location) && table_folder(a.location) != table_folder(b.location);
}

}  // namespace

BoundPlan::BoundPlan(const Plan& plan, Catalog& catalog, const RunOptions& options,
                     std::map<NodeId, double> total_scales)
    : plan_(plan),
      catalog_(catalog),
      time_zone_(options.time_zone),
      total_scales_(std::move(total_scales)),
      unlisted_(plan),
      nodes_(plan.size()) {
  if (time_zone_.empty()) time_zone_ = printed_time_zone(plan);
  workspace_.evaluator.in_utc =
      time_zone_.empty() || is_one_of(time_zone_, "UTC GMT Z Etc/UTC Etc/GMT +00:00");
  workspace_.max_pairs = options.max_pairs;
  workspace_.on_rows_read = [this, progress = options.progress](double rows) {
    if (progress) progress(std::min(1.0, (rows_read_ += rows) / rows_to_read_));
  };
  for (const Node& node : plan.nodes) reused_.insert(node.reuses);
  // Only what feeds a join or a broadcast is bound, so no other table needs to be there.
  for (NodeId id = 0; id < plan.size(); ++id) {
    if (plan[id].op == Op::Join || plan[id].op == Op::Broadcast) bind(id);
  }
  for (std::optional<BoundNode>& node : nodes_) {
    if (!node) node.emplace();
  }
}

std::string BoundPlan::attempt(const std::function<void()>& work) {
  try {
    work();
    return "";
  } catch (const CannotRun& reason) {
    return reason.what();
  } catch (const InputError& error) {
    const auto same = [&](const InputError& known) {
      return known.file == error.file && known.what() == std::string_view(error.what());
    };
    if (std::ranges::none_of(errors_, same)) errors_.push_back(error);
    return error.what();
  }
}

void BoundPlan::run() {
  // From the top down: one pass of the highest join measures all below it.
  for (NodeId id = 0; id < plan_.size(); ++id) {
    BoundNode& node = *nodes_[id];
    if ((!node.join && !node.broadcast) || !node.op || node.op->rows) continue;
    node.problem = attempt([&] { node.op->run({}, [](const Batch&) {}); });
  }
}

const BoundNode& BoundPlan::bind(NodeId id) {
  if (nodes_[id]) return *nodes_[id];
  BoundNode& bound = nodes_[id].emplace(BoundNode{.problem = "a subquery reads its own result"});
  const Node& node = plan_[id];
  for (const NodeId child : node.children) bind(child);
  for (const Exprs exprs : expressions_of(node)) {
    for (const Expr& expr : exprs) {
      walk(expr, [&](const Expr& part) {
        if (part.kind == ExprKind::Subquery) bind_subquery(part.text);
      });
    }
  }
  bound.problem = attempt([&] { bound.op = make_operator(id, bound); });
  if (bound.op && reused_.contains(id)) bound.op = make_replay(bound.op);
  return bound;
}

OperatorPtr BoundPlan::input(NodeId id) {
  const BoundNode& bound = bind(id);
  if (!bound.op) throw CannotRun(bound.problem);
  return bound.op;
}

OperatorPtr BoundPlan::make_operator(NodeId id, BoundNode& bound) {
  const Node& node = plan_[id];
  if (plan_.from_logical)
    throw CannotRun("Spark prints no physical plan of this command; explain its query on its own");
  if (node.op == Op::Scan) return bind_scan(id, bound);
  if (node.op == Op::Range || (node.op == Op::LocalScan && node.as<Range>()))
    return make_range(workspace_, node, unlisted_.above(id).unlisted);
  if (node.op == Op::LocalScan) throw CannotRun("the plan does not print the rows of a local table");
  if (node.reuses != kNoNode) {
    bound.early = bind(node.reuses).early;
    if (!bound.early) return make_renaming(input(node.reuses), node.output);
    return rename_early_step(plan_, id, input(node.reuses));
  }
  if (node.children.empty())
    throw CannotRun(fmt::format("the plan does not print the input of {}", shorten(node.name, 60)));
  OperatorPtr first = input(node.children[0]);
  switch (node.op) {
    case Op::Passthrough:
    case Op::Shuffle:
    case Op::Sort:
    case Op::Subquery: bound.early = bind(node.children[0]).early; return first;
    case Op::GroupLimit: bound.early = true; return first;  // A filter above its window makes the same cut.
    case Op::Filter: return make_filter(first, *node.condition);
    case Op::Project: return make_projection(first, node.output);
    case Op::Cache: return make_renaming(first, node.output);
    case Op::Aggregate: return bind_aggregate(id, bound);
    case Op::Limit: return bind_limit(id, bound);
    case Op::Expand: return make_expand(first, node);
    case Op::Generate: return make_generate(first, node);
    case Op::Window: return make_window(first, node);
    case Op::Evaluate: return bind_udfs(node);
    case Op::Join: return bound.join = std::make_shared<Joining>(node, first, input(node.children[1]));
    case Op::Broadcast: {
      const Broadcast& broadcast = *node.as<Broadcast>();
      const bool null_aware = broadcast.join != kNoNode && plan_[broadcast.join].as<Join>()->null_aware;
      bound.broadcast = std::make_shared<Broadcasting>(first, broadcast.keys, null_aware);
      if (broadcast.join == kNoNode) bound.broadcast->problem = "no join in the plan gives its keys";
      return bound.broadcast;
    }
    case Op::Union: {
      std::vector<OperatorPtr> inputs;
      for (const NodeId child : node.children) inputs.push_back(input(child));
      return make_union(inputs);
    }
    case Op::Sample: throw CannotRun("a sample is drawn at random");
    default: throw CannotRun(fmt::format("the executor cannot run {}", shorten(node.name, 60)));
  }
}

const Table& BoundPlan::table_of(const Scan& scan) {
  const Table& table = catalog_.find(scan);
  const Scan& first = *first_scans_.try_emplace(&table, &scan).first->second;
  if (!read_different_tables(first, scan)) return table;
  const auto name = [](const Scan& each) { return each.table.empty() ? each.location : each.table; };
  throw InputError(table.path(), 0,
                   fmt::format("this could be the data of {} or of {}", name(first), name(scan)),
                   "put each table inside a folder for its database, such as shop.db");
}

OperatorPtr BoundPlan::bind_scan(NodeId id, BoundNode& bound) {
  const Node& node = plan_[id];
  const Scan& scan = *node.as<Scan>();
  if (scan.streaming) throw CannotRun("a stream has no fixed rows");
  if (scan.filters_rows && scan.data_filters.empty())
    throw CannotRun("the source filters rows in a way that the plan does not print");
  bound.table = &table_of(scan);
  rows_to_read_ += bound.table->rows();
  OperatorPtr rows =
      make_scan(workspace_, node, *bound.table,
                cuts_list_short(node) ? unlisted_.above(id).unlisted : std::vector<Expr>(), time_zone_);
  if (node.condition) rows = make_filter(rows, *node.condition);
  for (const Expr& filter : scan.filters_rows ? scan.data_filters : Exprs()) rows = make_filter(rows, filter);
  return rows;
}

OperatorPtr BoundPlan::bind_aggregate(NodeId id, BoundNode& bound) {
  const Node& node = plan_[id];
  const Aggregate& aggregate = *node.as<Aggregate>();
  const OperatorPtr rows = input(node.children[0]);
  if (!aggregate.keys_printed) throw CannotRun("the plan does not print the keys of an aggregate");
  if (is_early_step(plan_, id)) {
    bound.early = true;
    std::vector<Output> computed;
    for (const Expr& key : aggregate.keys) {
      if (key.kind == ExprKind::Alias) computed.push_back(output_of(key));
    }
    return computed.empty() ? rows : make_extension(rows, computed);
  }
  std::vector<Expr> functions = whole_functions(plan_, id);
  ColumnIds function_ids;
  for (size_t i = 0; i < functions.size(); ++i) {
    function_ids.push_back(prints_results(node) ? aggregate.attributes[i].id : workspace_.new_id());
    if (!prints_results(node)) functions[i] = on_decimals(functions[i], workspace_.arena);
  }
  const double scale = total_scales_.contains(id) ? total_scales_.at(id) : 1;
  bound.grouping =
      std::make_shared<Grouping>(rows, aggregate.keys, std::move(functions), function_ids, scale);
  return name_results(bound.grouping, node, unlisted_.above(id));
}

OperatorPtr BoundPlan::bind_limit(NodeId id, BoundNode& bound) {
  const Node& node = plan_[id];
  Exprs order = node.expressions;
  NodeId below = node.children[0];
  while (plan_[below].op == Op::Passthrough || plan_[below].op == Op::Shuffle || bind(below).early) {
    if (plan_[below].children.empty() || plan_[below].op == Op::Aggregate) break;
    below = plan_[below].children[0];
  }
  if (order.empty() && plan_[below].op == Op::Sort) order = plan_[below].expressions;
  const Limit& limit = *node.as<Limit>();
  if (!limit.rows && limit.offset == 0) throw CannotRun("the plan does not print the rows of a limit");

  const Node* above = first_above(plan_, node, {Op::Passthrough, Op::Shuffle});
  bound.early = limit.per_partition && above && above->op == Op::Limit;
  if (bound.early) return input(node.children[0]);
  OperatorPtr rows = make_limit(input(node.children[0]), limit, order);
  if (limit.per_partition) rows->caveats.assume(guess("the input of a local limit is one partition"));
  return node.output.empty() ? rows : make_projection(rows, node.output);
}

OperatorPtr BoundPlan::bind_udfs(const Node& node) {
  std::vector<Output> results;
  for (size_t i = 0; i < node.output.size(); ++i) {
    const std::string_view name = i < node.expressions.size() ? node.expressions[i].text : "";
    results.push_back({{node.output[i].id, node.output[i].text, nullptr,
                        fmt::format("the executor cannot run the UDF {}", shorten(name, 60))}});
  }
  return make_extension(input(node.children[0]), results);
}

void BoundPlan::bind_subquery(std::string_view name) {
  const auto node = std::ranges::find_if(plan_.nodes, [&](const Node& each) {
    return each.as<Subquery>() && each.as<Subquery>()->name == name;
  });
  if (node == plan_.nodes.end() || node->children.empty() || workspace_.subquery_results.contains(name))
    return;
  const BoundNode& bound = bind(node - plan_.nodes.begin());
  ColumnInfo& result = workspace_.subquery_results[name];
  const ColumnInfo* column = bound.op ? result_column(plan_, node->children[0], *bound.op) : nullptr;
  if (!column) {
    result.problem = bound.op ? kSubqueryNotPrinted : bound.problem;
    return;
  }
  result = *column;
  result.caveats.add(bound.op->caveats);
  // With no name to go by, only a type may tell avg(x) from 1.2 * avg(x).
  if (!bound.op->layout_assumption.empty() && !name.starts_with("dynamicpruning")) {
    result.caveats.assume(guess("a subquery gives the value of its aggregate unchanged"));
    workspace_.evaluator.assumed_subqueries.insert(name);
  }
  if (!result.type) return;
  workspace_.evaluator.subqueries[name] = nulls(result.type, 0);
  workspace_.subquery_runs[name] = [this, name, rows = bound.op, id = result.id, done = false]() mutable {
    if (!done) workspace_.evaluator.subqueries[name] = rows->collect({{id}}).expanded().find(id);
    done = true;
  };
}

}  // namespace planlint
