#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "plan/observations.h"

namespace planlint {

/// Where a figure comes from, weakest first. A derived figure has the weakest source that went into it.
enum class Source : uint8_t { Unknown, Presumed, Catalyst, Statistics, Projected, Measured, Plan };

/// As in the JSON report: "statistics".
std::string_view name_of(Source source);

/// A number of rows or bytes. Unknown is an empty `value`, never zero.
struct Figure {
  std::optional<double> value;
  double lower = 0;
  std::optional<double> upper;
  Source source = Source::Unknown;
};

/// All that is known of one size.
struct Size {
  Figure estimate;  ///< From the plan and the statistics alone.
  std::optional<double> measured;
  bool partial = false;           ///< The operator did not finish, so `measured` is only a lower bound.
  std::optional<double> assumed;  ///< Counted on a guess at what the plan means, so never judged by.
  std::optional<Projection> projected;
  Figure judged;  ///< What the rules go by: it takes in measurements that were made at the scale to judge at.
};

}  // namespace planlint
