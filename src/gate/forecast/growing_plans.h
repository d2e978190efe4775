#pragma once

#include <map>
#include <mutex>

#include "gate/judge.h"
#include "stats/trend.h"

namespace planlint {

/// How all tables grow together: to a day by their trends or, with none, by one factor.
struct Scenario {
  std::optional<double> day;
  Pace pace = Pace::Likely;
  double factor = 1;
  std::string held;  ///< A table that keeps its size all the same.
};

/// A project's plans, kept to be judged at other sizes. A table with no history of its own that one of them
/// writes grows as that plan's result does.
class GrowingPlans {
 public:
  struct Table {
    TableStatistics statistics;
    std::optional<Trend> trend;
    std::vector<size_t> writers;

    double factor(const Scenario& scenario) const;
  };

  struct Entry {
    Plan plan;
    const Target* target;
    Policy policy;
    SparkConf conf;
    std::vector<Table> tables;
  };

  /// Safe on many threads.
  void add(const Plan& plan, const Statistics& statistics, const Standard& standard, const Target& target);

  /// Call it once all are added.
  void link();

  const std::vector<Entry>& entries() const { return entries_; }

  /// Those that no waiver accepts.
  Findings findings(size_t index, const Scenario& scenario, Detail detail) const;

  /// The tables by whose growth a plan's sizes change, through those that other plans write.
  std::vector<const Table*> sources(size_t index) const;

 private:
  /// For each plan that a scenario has needed, the rows that it writes. Empty while they are being worked
  /// out.
  using Written = std::map<size_t, std::optional<double>>;

  Statistics statistics_of(size_t index, const Scenario& scenario, Written& written) const;
  std::optional<double> rows_written(size_t index, const Scenario& scenario, Written& written) const;

  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::map<std::pair<const Target*, std::string>, int> runs_;
  std::map<const Statistics*, std::optional<double>> refreshes_;
  Written written_today_;
};

}  // namespace planlint
