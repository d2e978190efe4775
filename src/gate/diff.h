#pragma once

#include "gate/judge.h"

namespace planlint {

/// One side of a comparison: a file or a folder, judged with `JudgeOptions::identities`.
struct Revision {
  Inputs inputs;
  std::vector<JudgedFile> files;
};

/// An outcome whose findings are what is worse in `after`. A file with no counterpart is compared with
/// nothing.
Outcome compare(const Revision& before, Revision after);

}  // namespace planlint
