#pragma once

#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "gate/outcome.h"

namespace planlint {

/// A finding that was there when the team turned the gate on.
struct BaselineEntry {
  std::string file;  ///< Absolute here; in the baseline, relative to its folder.
  std::string rule;
  std::string id;  ///< A hash of the signature, which may hold literals.
  Severity severity = Severity::Warning;
  std::optional<double> size;
  std::vector<std::string> tables;  ///< For the person who reviews the file.
  bool used = false;
};

/// A short hash that never changes between releases, since baselines and code scanning store it.
std::string stable_hash(std::string_view text);

/// Why `now` is no longer the finding that was accepted at this severity and size; empty if it still is.
std::string outgrown(const Finding& now, Severity severity, std::optional<double> size);

/// Most severe first, then largest, with an unknown size above all others.
template <class A, class B>
bool is_worse(const A& a, const B& b) {
  return std::tuple(a.severity, !a.size, a.size) > std::tuple(b.severity, !b.size, b.size);
}

class Baseline {
 public:
  Baseline() = default;
  explicit Baseline(const std::string& path);

  /// Each entry accepts one finding. Offer the findings of a file worst first. One that has outgrown its
  /// entry gets that as evidence.
  bool accept(Finding& finding);

  std::vector<const BaselineEntry*> unused() const;

 private:
  std::unordered_map<std::string, std::vector<BaselineEntry>> entries_;  ///< Of each key, the worst first.
};

/// Writes an entry for each finding. Entries already in the file stay if their file exists and `covered`
/// denies that this run speaks for it. Gives the number of entries.
size_t write_baseline(const Outcome& outcome, const std::string& path,
                      const std::function<bool(const std::string&)>& covered);

}  // namespace planlint
