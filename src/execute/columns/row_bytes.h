#pragma once

#include "execute/columns/arrow.h"

namespace planlint {

/// What the values add to their UnsafeRows after the slots. `weights`, if given, repeats each value.
double variable_bytes(const ArrayPtr& values, const double* weights = nullptr);

}  // namespace planlint
