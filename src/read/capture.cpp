#include "read/capture.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/document.h"
#include "base/text.h"
#include "read/gap_kinds.h"
#include "read/job_source.h"
#include "read/plan_text.h"
#include "read/run/json_fields.h"
#include "read/tree_json.h"

namespace planlint {
namespace {

constexpr std::string_view kCaptureKey = "planlint_capture";
constexpr double kMostCapturedCount = 1e18;

int small_number(const Value& value) { return static_cast<int>(std::min(value.count(), 1e9)); }

/// A capture holds no source text, since a line of a job may hold a secret. Where the job is at hand, its
/// lines are taken from there.
class JobSource {
 public:
  explicit JobSource(Arena& arena) : arena_(arena) {}

  Origin origin(const Value& place) {
    return origin(place["file"].text(), small_number(place["line"]), place["sql"] && place["sql"].flag());
  }

  Origin origin(const std::string& file, int line, bool is_sql) {
    std::span<const std::string_view>& lines = files_[file];
    if (lines.empty())
      lines = arena_.copy<std::string_view>(split(arena_.adopt(read_job_source(file)), "\n"));
    Origin origin{
        .file = arena_.copy_text(file), .line = std::max(line, 1), .is_sql = is_sql, .source = lines};
    if (static_cast<size_t>(origin.line) <= lines.size()) {
      origin.code = lines[origin.line - 1];
      consume_suffix(origin.code, "\r");
    }
    return origin;
  }

  const Origin* stored(const Origin& origin) { return arena_.copy(std::span(&origin, 1)).data(); }

 private:
  Arena& arena_;
  std::map<std::string, std::span<const std::string_view>> files_;
};

/// In version 1, and under Spark Connect, the plan is a list of lines, each on a line of the file, so an
/// operator's position is true of the file.
Plan read_printed_plan(const Value& lines, std::string_view file) {
  const std::string_view list = json_from(file, "plan");
  const auto first = std::count(file.data(), list.empty() ? file.data() : list.data(), '\n') + 1;
  std::string text(first, '\n');
  for (const Value& line : lines.items()) text.append(line.text()).push_back('\n');
  if (trim(text).empty()) return {};
  Input input = read_plan_text(std::move(text));
  if (!input.errors.empty()) throw input.errors.front();
  if (input.plans.size() != 1) lines.fail("the capture does not hold one plan", "capture the job again");
  return std::move(input.plans.front());
}

/// A broadcast goes with its join, and any other operator that has no line of its own with the one above.
void place_operators(const Value& capture, JobSource& source, Plan& plan) {
  std::map<int, Value> facts;
  for (const Value& entry : capture["operators"].items()) facts.emplace(small_number(entry["number"]), entry);
  Origin call = source.origin(capture["origin"]);
  call.is_sql = std::ranges::all_of(capture["action"].text(), is_upper);  // The verb of a statement.
  const Origin* action = source.stored(call);
  std::vector<const Origin*> nearest(plan.size());
  for (NodeId id = 0; id < plan.size(); ++id) {
    Node& node = plan.nodes[id];
    nearest[id] = node.origin != nullptr
                      ? source.stored(source.origin(std::string(node.origin->file), node.origin->line,
                                                    node.origin->is_sql))
                  : node.parent == kNoNode ? action
                                           : nearest[node.parent];
    node.origin = node.op == Op::Broadcast ? nullptr : nearest[id];
    const auto found = facts.find(node.number);
    if (found == facts.end()) continue;
    if (const Value origin = found->second["origin"]) node.origin = source.stored(source.origin(origin));
    if (const Value rows = found->second["rows"]; rows && node.children.empty()) {
      node.op = Op::LocalScan;
      node.details = Range{.end = static_cast<int64_t>(std::min(rows.count(), kMostCapturedCount))};
    }
  }
}

Closure read_closure(const Value& entry, JobSource& source) {
  const std::string kind = entry["kind"].text();
  Closure closure{.kind = kind == "jvm"    ? Closure::Kind::Jvm
                          : kind == "isin" ? Closure::Kind::CollectedList
                                           : Closure::Kind::Python,
                  .name = entry["name"].text(),
                  .bytes = entry["bytes"].count(),
                  .origin = source.origin(entry["origin"])};
  for (const Value& variable : entry["variables"].items()) {
    closure.variables.push_back({.name = variable["name"].text(),
                                 .type = variable["type"].text(),
                                 .bytes = variable["bytes"].count(),
                                 .origin = source.origin(variable["origin"])});
    if (const Value part = variable["not_serializable"])
      closure.variables.back().not_serializable = part.text();
    if (variable["collected"]) closure.variables.back().collected = source.origin(variable["collected"]);
  }
  return closure;
}

/// The record of how a job ended is a plan with no operators.
Plan read_job_end(const Value& record) {
  Plan plan;
  if (const Value name = record["name"]) plan.name = "the run of " + name.text();
  JobSource source(*plan.arena);
  for (const Value& gap : record["gaps"].items())
    plan.gaps.push_back({gap_kind_named(gap["kind"].text()), source.origin(gap["origin"]), gap["what"].text(),
                         gap["entries"] ? gap["entries"].text() : ""});
  return plan;
}

}  // namespace

// The key is written first, but a formatter may have sorted it elsewhere.
bool is_capture(std::string_view text) { return !json_from(text, kCaptureKey).empty(); }

bool holds_withheld_value(std::string_view literal) {
  for (size_t at = literal.find("xx"); at != std::string_view::npos; at = literal.find("xx", at + 1)) {
    if (at + 2 < literal.size() && literal[at + 2] >= '1' && literal[at + 2] <= '9') return true;
  }
  return literal.ends_with(" 00:00:00.0");  // Spark 3 and later print no such fraction.
}

Plan read_capture(std::string_view text) {
  const Document document("", std::string(text));
  const Value capture = document.root();
  capture.allow_version(kCaptureVersion, kCaptureKey);
  if (capture["ended"]) return read_job_end(capture);
  if (!capture["plan"].is_list()) capture.fail("the capture has no plan", "capture the job again");
  const Json whole = parse_json(text);
  const Json& tree = json_member(whole, "plan");
  Plan plan = is_tree_json(tree) ? read_tree_json(tree, text) : read_printed_plan(capture["plan"], text);
  JobSource source(*plan.arena);
  place_operators(capture, source, plan);
  const Origin action = source.origin(capture["origin"]);
  plan.name = fmt::format("{} at {}:{}", capture["action"].text(), action.file, action.line);
  plan.action = action_named(capture["action"].text());
  if (const Value target = capture["merge_target"]) plan.merge_target = plan.arena->copy_text(target.text());
  for (const Value& setting : capture["settings"].entries()) plan.conf.set(setting.key(), setting.text());
  for (const Value& entry : capture["closures"].items()) plan.closures.push_back(read_closure(entry, source));
  if (capture["written_tables"]) plan.written_tables = whole.at("written_tables").dump();
  plan.closures_measured = capture["closures_measured"].flag();
  return plan;
}

}  // namespace planlint
