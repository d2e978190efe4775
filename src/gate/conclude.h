#pragma once

#include "gate/judge.h"

namespace planlint {

/// Takes out what waivers and baselines accept, gives the rest their fingerprints, and notes what was not
/// judged. With `report_unused`, a full run also notes the waivers, pins and baseline entries that match
/// nothing.
Outcome conclude(std::vector<JudgedFile> files, const Inputs& inputs, bool report_unused);

/// Says of a file, by its absolute path, whether the run would have had every finding that lies in it. A
/// job's source is spoken for only by its captures, which a run over the saved plans does not have.
std::function<bool(const std::string&)> spoken_for(const Outcome& outcome, const Inputs& inputs,
                                                   const Settings& settings);

}  // namespace planlint
