#include "gate/forecast/growing_plans.h"

#include <algorithm>

#include "base/text.h"
#include "gate/growth_search.h"
#include "gate/waivers.h"
#include "stats/growth.h"
#include "stats/history.h"

namespace planlint {
namespace {

/// A log may run one query thousands of times.
constexpr int kMostRunsOfQuery = 10;

/// One command reads all tables' metadata, so each still had its size when the last of them changed.
std::optional<double> last_refresh(const Statistics& statistics) {
  std::optional<double> day;
  for (const TableStatistics& table : statistics.tables()) {
    if (is_own_metadata(table.source)) day = std::max(day, table.as_of);
  }
  return day;
}

/// Its table's, or those that size an operator which makes rows of its own.
std::vector<const TableStatistics*> entries_about(const Node& node, const Statistics& statistics) {
  std::vector<const TableStatistics*> entries;
  if (!source_label(node).empty()) {
    entries = {statistics.find(source_label_with_columns(node), ""), statistics.find(source_label(node), "")};
  } else if (const Scan* scan = node.as<Scan>()) {
    entries = {statistics.find(scan->table, scan->location)};
  }
  std::erase(entries, nullptr);
  return entries;
}

const Node* write_in(const Plan& plan) {
  const auto write =
      std::ranges::find_if(plan.nodes, [](const Node& node) { return node.as<Write>() != nullptr; });
  return write == plan.nodes.end() ? nullptr : &*write;
}

Statistics present_statistics(const GrowingPlans::Entry& entry) {
  Statistics statistics;
  for (const GrowingPlans::Table& table : entry.tables) statistics.add(table.statistics);
  return statistics;
}

/// What a run counted grows as its estimate does, and a run that ended well no longer vouches for the plan.
Plan with_grown_measurements(const GrowingPlans::Entry& entry, const Statistics& statistics) {
  Plan plan = entry.plan;
  plan.succeeded = false;
  const Estimates now = estimate(plan, present_statistics(entry), entry.conf);
  const Estimates then = estimate(plan, statistics, entry.conf);
  for (NodeId id = 0; id < plan.size(); ++id) {
    const auto growth = [&](Size NodeSize::*size) {
      const std::optional<double> was = (now[id].*size).estimate.value;
      return was > 0 ? (then[id].*size).estimate.value.value_or(*was) / *was : 1;
    };
    const double factor = growth(&NodeSize::rows);
    Measured& measured = plan.nodes[id].measured;
    measured.rows = times(measured.rows, factor);
    measured.task_rows = times(measured.task_rows, factor);
    measured.bytes = times(measured.bytes, growth(&NodeSize::bytes));
    if (Scan* scan = plan.nodes[id].as<Scan>()) scan->most_rows_read *= factor;
  }
  return plan;
}

void drop_waived(Findings& findings, const Plan& plan, const Estimates& sizes, const Target& target) {
  if (target.project->settings.waivers.empty()) return;
  std::vector<Reported> scoped;
  for (const Finding& finding : findings)
    scoped.emplace_back(Reported{finding}).scope = scope_of(plan, sizes, finding);
  findings.clear();
  for (const Reported& finding : scoped) {
    const auto accepts = [&](const Waiver& waiver) {
      return names_finding(waiver, finding, scoped, target.absolute) &&
             (!waiver.max_size || (finding.size && finding.size <= waiver.max_size));
    };
    if (std::ranges::none_of(target.project->settings.waivers, accepts)) findings.push_back(finding);
  }
}

}  // namespace

double GrowingPlans::Table::factor(const Scenario& scenario) const {
  if (statistics.name == scenario.held) return 1;
  return !scenario.day ? scenario.factor : trend ? trend->factor(*scenario.day, scenario.pace) : 1;
}

void GrowingPlans::add(const Plan& plan, const Statistics& statistics, const Standard& standard,
                       const Target& target) {
  Entry entry{plan, &target, standard.policy, standard.conf};
  std::string outline;
  std::set<const TableStatistics*> seen;
  for (const Node& node : plan.nodes) {
    outline += node.name;
    for (const TableStatistics* table : entries_about(node, statistics)) {
      outline += table->name;
      if (seen.insert(table).second) entry.tables.push_back({*table});
    }
  }
  const std::lock_guard lock(mutex_);
  const Statistics* file = target.project->statistics.get();
  if (!refreshes_.contains(file)) refreshes_[file] = last_refresh(*file);
  const std::optional<double> refreshed = refreshes_[file];
  for (Table& table : entry.tables)
    table.trend =
        Trend::of(table.statistics, is_own_metadata(table.statistics.source) ? refreshed : std::nullopt);
  if (!plan.day || ++runs_[{&target, outline}] <= kMostRunsOfQuery) entries_.push_back(std::move(entry));
}

void GrowingPlans::link() {
  std::ranges::stable_sort(entries_, {}, &Entry::target);  // Threads added them in any order.
  std::multimap<std::string, size_t> writers;
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (const Node* node = write_in(entries_[i].plan))
      writers.emplace(lower(last_name(node->as<Write>()->target)), i);
  }
  for (Entry& entry : entries_) {
    for (Table& table : entry.tables) {
      if (table.trend) continue;
      const Statistics alone({table.statistics});
      for (auto [writer, end] = writers.equal_range(lower(last_name(table.statistics.name))); writer != end;
           ++writer) {
        const std::string_view target = write_in(entries_[writer->second].plan)->as<Write>()->target;
        const TableStatistics* found =
            contains(target, "/") ? alone.find("", target) : alone.find(target, "");
        if (found != nullptr && &entries_[writer->second] != &entry) table.writers.push_back(writer->second);
      }
    }
  }
  for (const auto& [name, writer] : writers) {
    const Entry& entry = entries_[writer];
    const Estimates sizes = estimate(entry.plan, present_statistics(entry), entry.conf);
    written_today_[writer] = sizes[entry.plan.id_of(*write_in(entry.plan))].rows.estimate.at_most();
  }
  for (Entry& entry : entries_) {
    for (Table& table : entry.tables) {
      // A night's load says little of a table that holds years of them, and constants say nothing.
      std::erase_if(table.writers, [&](size_t writer) {
        const TableStatistics result{.rows = written_today_[writer]};
        return !(result.rows > 0) || entries_[writer].tables.empty() ||
               (!table.statistics.is_estimate && is_far_smaller(result, table.statistics));
      });
    }
  }
}

Findings GrowingPlans::findings(size_t index, const Scenario& scenario, Detail detail) const {
  const Entry& entry = entries_[index];
  Written written;
  const Statistics statistics = statistics_of(index, scenario, written);
  const auto is_measured = [](const Node& node) { return node.measured.rows || node.measured.bytes; };
  std::optional<Plan> grown_run;
  if (std::ranges::any_of(entry.plan.nodes, is_measured))
    grown_run = with_grown_measurements(entry, statistics);
  const Plan& plan = grown_run ? *grown_run : entry.plan;
  const Estimates sizes = estimate(plan, statistics, entry.conf);
  const Settings& settings = entry.target->project->settings;
  const Standard standard{entry.policy, settings.team_rules, entry.conf};
  // A waiver goes by what only the whole finding has.
  Findings findings =
      standard.apply(plan, sizes, statistics, settings.waivers.empty() ? detail : Detail::Explained);
  std::erase_if(findings, std::not_fn(comes_of_growth));
  drop_waived(findings, plan, sizes, *entry.target);
  return findings;
}

std::vector<const GrowingPlans::Table*> GrowingPlans::sources(size_t index) const {
  std::map<std::string, const Table*> found;
  std::vector<size_t> plans = {index};
  for (size_t i = 0; i < plans.size(); ++i) {
    for (const Table& table : entries_[plans[i]].tables) {
      if (table.writers.empty() && table.statistics.has_size()) found.emplace(table.statistics.name, &table);
      for (const size_t writer : table.writers) {
        if (std::ranges::count(plans, writer) == 0) plans.push_back(writer);
      }
    }
  }
  std::vector<const Table*> tables;
  tables.reserve(found.size());
  for (const auto& [name, table] : found) tables.push_back(table);
  return tables;
}

Statistics GrowingPlans::statistics_of(size_t index, const Scenario& scenario, Written& written) const {
  Statistics statistics;
  for (const Table& table : entries_[index].tables) {
    double now = 0, then = 0;
    for (const size_t writer : table.writers) {
      const double today = written_today_.at(writer).value_or(0);
      now += today;
      then += rows_written(writer, scenario, written).value_or(today);
    }
    const double factor = now > 0 ? std::max(1.0, then / now) : table.factor(scenario);
    const bool gains_days = scenario.day && table.trend && factor > 1;
    statistics.add(
        grown(table.statistics, factor, gains_days ? table.trend->period(*scenario.day, scenario.pace) : 1));
  }
  return statistics;
}

std::optional<double> GrowingPlans::rows_written(size_t index, const Scenario& scenario,
                                                 Written& written) const {
  const auto [rows, is_new] = written.try_emplace(index);
  if (is_new) {
    const Entry& entry = entries_[index];
    const Statistics statistics = statistics_of(index, scenario, written);
    rows->second = estimate(entry.plan, statistics, entry.conf)[entry.plan.id_of(*write_in(entry.plan))]
                       .rows.estimate.at_most();
  }
  return rows->second;
}

}  // namespace planlint
