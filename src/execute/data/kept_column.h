#pragma once

#include <map>
#include <mutex>

#include "execute/data/data_file.h"

namespace planlint {

/// The parts of a column, kept if several scans read it, so that each is decoded once. Safe on many threads.
class KeptColumn {
 public:
  /// Null unless the part is kept.
  ColumnCursor find(size_t part) const;

  /// Gives what `cursor` gives. If there is memory to spare, it reads all the part's rows at once and keeps
  /// them.
  ColumnCursor keeping(size_t part, int64_t rows, ColumnCursor cursor);

  int readers = 0;

 private:
  mutable std::mutex mutex_;
  std::map<size_t, ArrayPtr> parts_;
};

}  // namespace planlint
