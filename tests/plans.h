#pragma once

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "read/plan_text.h"

namespace planlint {

/// The one plan of a text that must hold no error.
inline Plan only_plan(Input input) {
  for (const InputError& error : input.errors) FAIL(std::string(error.what()), " at line ", error.line);
  REQUIRE(input.plans.size() == 1);
  return std::move(input.plans[0]);
}

inline Plan plan_of(const std::string& tree) {
  return only_plan(read_plan_text("== Physical Plan ==\n" + tree + "\n"));
}

inline std::vector<NodeId> ids_of(const Plan& plan, Op op) {
  std::vector<NodeId> ids;
  for (NodeId id = 0; id < plan.size(); ++id) {
    if (plan[id].op == op) ids.push_back(id);
  }
  return ids;
}

}  // namespace planlint
