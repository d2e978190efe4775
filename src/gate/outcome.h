#pragma once

#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "base/error.h"
#include "estimate/estimate.h"
#include "rules/plan_regression.h"

// What a run keeps for its reports. It owns its text, so each Plan is freed as soon as it is judged.

namespace planlint {

/// An operator of a plan that is to be drawn. Steps keep their NodeIds.
struct Step {
  Op op = Op::Unknown;
  std::string name;
  std::string detail;  ///< Its table, keys or condition.
  NodeId parent = kNoNode;
  int line = 1;
  NodeSize size;
  std::string skipped;     ///< Why the join executor could not measure it.
  std::string assumption;  ///< What its count rests on that the plan does not say.
  std::string tables;      ///< What a join or a broadcast reads, in words.
  std::string origin;      ///< "job.py:12", where a capture says.
  std::string code;        ///< That line of the job.

  /// Either of those in words; empty if neither applies.
  std::string remark() const;
};

/// A join, or a broadcast.
struct OperatorSummary {
  std::optional<JoinKind> kind;
  int line = 1;
  Size rows;
  Size bytes;
  std::string skipped;
  std::string assumption;
};

/// How far one table can grow, with the others as they are, before a new finding appears.
struct Headroom {
  std::string table;
  double rows = 0;
  double factor = 1;
  std::string rule;  ///< Empty if nothing fires up to `factor`.
  Severity severity = Severity::Warning;
  int line = 1;
};

struct PlanSummary {
  int line = 1;
  std::string name;
  bool clean = true;  ///< It had no finding, not even one that was accepted or merged into another.
  std::vector<OperatorSummary> joins;
  std::vector<OperatorSummary> broadcasts;

  // Only on request.
  std::vector<JoinIdentity> identities;  ///< One for each of `joins`.
  std::vector<Step> steps;
  std::vector<Headroom> headroom;
  size_t tables_not_tried = 0;  ///< Left out of `headroom`.
};

/// The tables that one input of an operator reads.
struct InputTables {
  std::vector<std::string> all;
  std::vector<std::string> largest;  ///< Several if they tie, or are of unknown size.
};

/// What a waiver has to name in order to cover a finding.
struct FindingScope {
  std::vector<InputTables> inputs;  ///< The two sides of a join, or all that is below any other operator.
  NodeId last_below = kNoNode;      ///< The operators below the finding's own are those up to this.
};

struct Reported : Finding {
  std::optional<size_t> plan;  ///< Among its file's. A driver log's warnings have none.
  std::string query;           ///< That plan's name.
  int executions = 1;          ///< How many of a log's or a job's queries have it. This is the worst of them.
  bool fails = false;
  std::string fingerprint;  ///< Unique in the run, and the same for a regenerated plan.
  FindingScope scope;
};

struct FileOutcome {
  std::string path;
  std::vector<PlanSummary> plans;
  size_t unlisted_plans = 0;  ///< Further runs of a log's queries, which were judged and showed nothing new.
  std::vector<Reported> findings;
  std::vector<InputError> errors;
  std::string job;      ///< Of a capture, the source file that ran its action.
  bool judged = false;  ///< Something in it was.

  std::vector<std::string> notes;
  std::set<std::string> uncovered_tables;
  std::set<std::string> uncounted_keys;
  std::set<std::tuple<std::string, std::string, int>>
      placeholders;  ///< What a job took, and at which line of which file.
  size_t unjudged_broadcasts = 0;
  bool demands_sizes = false;  ///< Each of those is then a finding.
  bool presumed_small = false;
  bool from_logical = false;
};

struct RuleInfo {
  std::string id;
  std::string summary;
  Severity severity = Severity::Warning;
  std::string page;
};

struct Outcome {
  /// In the order given. An error of the whole run has an entry with no path.
  std::vector<FileOutcome> files;
  std::vector<RuleInfo> other_rules;  ///< Those that ran besides `all_rules()`.
  std::vector<std::string> notes;     ///< What was not judged or not used.
  size_t passed_over = 0;             ///< Files in folders that hold nothing of Spark's.
  size_t jobs = 0;                    ///< Those of `planlint run`.
  size_t unchanged_jobs = 0;          ///< Those of them whose captures came from the cache.
  size_t waived = 0;
  size_t baselined = 0;
  size_t plans = 0;
  size_t unjudged_broadcasts = 0;
  size_t unchecked_broadcasts = 0;  ///< Those of them that make no finding, for want of statistics.
  std::set<std::string> uncovered_tables;

  std::vector<const Reported*> findings() const;
  std::vector<const InputError*> errors() const;
  size_t count(Severity severity) const;
  bool fails() const;
};

}  // namespace planlint
