#pragma once

#include <memory>
#include <string>
#include <vector>

#include "execute/columns/arrow.h"

namespace arrow::compute {
class Grouper;
}

namespace planlint {

/// Arrow's group-by, fed a batch at a time. With no keys, all rows form one group.
class Groups {
 public:
  explicit Groups(const std::vector<TypePtr>& key_types);
  ~Groups();

  /// Gives each row's group, as uint32.
  ArrayPtr add(const std::vector<ArrayPtr>& keys, int64_t rows);

  int64_t size() const;
  std::vector<ArrayPtr> keys() const;

 private:
  std::unique_ptr<arrow::compute::Grouper> grouper_;
};

/// One of Arrow's grouped aggregates, such as "hash_sum".
class GroupedKernel {
 public:
  GroupedKernel(const std::string& name, const TypePtr& type, const arrow::compute::FunctionOptions* options);
  ~GroupedKernel();

  void add(const ArrayPtr& values, const ArrayPtr& groups, int64_t group_count);
  ArrayPtr finish(int64_t group_count);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace planlint
