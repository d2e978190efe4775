#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace planlint {

/// Makes the heaps of the threads that start from now on cheap to grow. On a large input, the system would
/// otherwise take as long to hand out pages as the work takes.
void grow_heaps_in_large_steps();

/// Runs `work` on a stack that holds the deepest tree and expression that the readers accept, so that code
/// may recurse over them. Rethrows what `work` throws.
void on_deep_stack(const std::function<void()>& work);

/// Calls `work(0)` to `work(count - 1)` on all cores, and rethrows the exception of the lowest call that
/// failed. The caller's thread takes part; the others have deep stacks.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

/// The same for calls so short that a few hundred of them are not worth a thread.
void parallel_in_batches(size_t count, const std::function<void(size_t)>& work);

/// Adds to `text` what such calls append, in their order.
void append_in_parallel(std::string& text, size_t count,
                        const std::function<void(std::string&, size_t)>& append);

/// The same or, unless `in_parallel`, in order on the caller's thread.
inline void for_each_index(size_t count, bool in_parallel, const std::function<void(size_t)>& work) {
  if (in_parallel) return parallel_for(count, work);
  for (size_t i = 0; i < count; ++i) work(i);
}

}  // namespace planlint
