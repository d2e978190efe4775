#pragma once

#include <memory>
#include <optional>
#include <string>

#include "rules/rule.h"

namespace re2 {
class RE2;
}

namespace planlint {

/// A rule from the settings file. It fires on an operator that meets all of the tests that are given.
struct TeamRule {
  using Pattern = std::shared_ptr<const re2::RE2>;

  std::string id;
  Severity severity = Severity::Warning;
  std::string message;  ///< This and `fix` may hold {table}, {operator}, {rows} and {bytes}.
  std::string fix;

  Pattern name;
  Pattern arguments;
  Pattern not_arguments;
  Pattern condition;  ///< On `Node::condition` as SQL, which reads the same in every plan format.
  Pattern table;      ///< On each table at or below the operator.
  std::optional<bool> partitioned;
  std::optional<double> min_rows;
  std::optional<double> min_bytes;
};

Findings run_team_rule(const TeamRule& rule, const Plan& plan, const Estimates& sizes,
                       const Statistics& statistics);

}  // namespace planlint
