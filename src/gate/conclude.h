#pragma once

#include "gate/judge.h"

namespace planlint {

/// Takes out what waivers and baselines accept, gives the rest their fingerprints, and notes what was not
/// judged. With `report_unused`, a full run also notes the waivers, pins and baseline entries that match
/// nothing.
Outcome conclude(std::vector<JudgedFile> files, const Inputs& inputs, bool report_unused);

}  // namespace planlint
