#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "estimate/layout.h"
#include "rules/describe.h"

namespace planlint {
namespace {

/// A place that has to hold broadcasts.
struct Room {
  std::string_view setting;
  double needed;
  std::string what;
  double available;
  std::string where;
};

std::vector<Room> known_rooms(const Subject& subject, double total, NodeId largest) {
  const SparkConf& conf = subject.conf;
  std::vector<Room> rooms;
  if (const std::optional<double> heap = conf.get("spark.driver.memory"); heap > 0) {
    rooms.push_back({"spark.driver.memory", total, "the plan's broadcasts take", *heap, "the driver's heap"});
  }
  if (const std::optional<double> heap = conf.get("spark.executor.memory"); heap > kReservedBytes) {
    rooms.push_back({"spark.executor.memory", total, "the plan's broadcasts take",
                     unified_memory(*heap, conf), "each executor's memory for storage and execution"});
  }
  // Each broadcast is collected by a job of its own, as plain rows.
  if (const std::optional<double> limit = conf.get("spark.driver.maxResultSize"); limit > 0) {
    const double built = *subject.sizes[largest].bytes.judged.value;
    const double rows = subject.sizes[subject.plan[largest].children[0]].bytes.judged.value.value_or(built);
    rooms.push_back({"spark.driver.maxResultSize", std::min(rows, built),
                     "the rows collected for a broadcast take, before compression,", *limit,
                     "the driver's limit on results"});
  }
  return rooms;
}

}  // namespace

Findings check_broadcast_memory(const Subject& subject) {
  const Plan& plan = subject.plan;
  const auto bytes_of = [&](NodeId id) { return subject.sizes[id].bytes.judged.value.value_or(0); };
  std::vector<NodeId> broadcasts;
  double total = 0;
  for (NodeId id = 0; id < plan.size(); ++id) {
    if (plan[id].op != Op::Broadcast || bytes_of(id) == 0) continue;
    broadcasts.push_back(id);
    total += bytes_of(id);
  }
  if (broadcasts.empty()) return {};
  std::ranges::stable_sort(broadcasts, std::greater(), bytes_of);

  Findings findings;
  const auto report = [&](Severity severity, std::string_view place, std::string message) -> Finding& {
    Finding& finding = findings.emplace_back(finding_at(plan, broadcasts[0], severity));
    finding.signature = place;
    finding.size = total;
    finding.size_is_bytes = true;
    finding.message = std::move(message);
    for (const NodeId id : std::span(broadcasts).first(std::min<size_t>(broadcasts.size(), 5))) {
      finding.evidence.push_back(describe_input(plan, id) + ": " +
                                 with_source(subject.sizes[id].bytes.judged, format_bytes(bytes_of(id))));
    }
    finding.cause =
        "the driver builds every broadcast of a query, and each executor keeps a copy of them all until the "
        "query ends";
    finding.fix = fmt::format("shuffle {} instead of broadcasting it, or select fewer of its columns",
                              describe_input(plan, broadcasts[0]));
    return finding;
  };
  for (const Room& room : known_rooms(subject, total, broadcasts[0])) {
    const std::optional<Severity> severity = grade(subject, room.needed / room.available, "share");
    if (!severity) continue;
    const std::string message =
        fmt::format("{} {}, which {} {} of {}", room.what, format_bytes(room.needed),
                    room.needed >= room.available ? "does not fit in" : "is tight for", room.where,
                    format_bytes(room.available));
    report(*severity, room.setting, message).fix += fmt::format(". Or raise {}", room.setting);
  }
  // Dynamic allocation gives only a cap, which managed clusters set in the thousands.
  const std::optional<double> executors = subject.conf.get("spark.executor.instances");
  if (const std::optional<Severity> severity =
          executors > 0 ? grade(subject, total * *executors, "cluster_bytes") : std::nullopt) {
    report(*severity, "cluster",
           fmt::format("the plan's broadcasts take {} on each of {}: {} to send and hold across the cluster",
                       format_bytes(total), format_count(*executors, "executor"),
                       format_bytes(total * *executors)));
  }
  return findings;
}

}  // namespace planlint
