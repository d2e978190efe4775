#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>

namespace planlint {

/// Runs `work` on a stack that holds the deepest tree and expression that the readers accept, so that code
/// may recurse over them. Rethrows what `work` throws.
void on_deep_stack(const std::function<void()>& work);

/// Calls `work(0)` to `work(count - 1)` on cores that are idle, while its maker goes on. All loops share one
/// thread for each core, so they may be nested. Those threads have deep stacks.
class ParallelLoop {
 public:
  ParallelLoop(size_t count, std::function<void(size_t)> work);
  ParallelLoop(const ParallelLoop&) = delete;
  ParallelLoop& operator=(const ParallelLoop&) = delete;

  /// Drops the calls that have not begun, and waits for the others.
  ~ParallelLoop();

  /// Takes part until all calls have ended, and rethrows the exception of the lowest that failed. Any number
  /// of threads may wait.
  void wait();

 private:
  /// Makes calls of `awaited` and of the loops within it until it has ended. With null, of all loops for
  /// ever.
  static void serve(const ParallelLoop* awaited);
  void make_call(std::unique_lock<std::mutex>& lock);
  void close();
  bool is_within(const ParallelLoop* outer) const;

  std::function<void(size_t)> work_;
  const ParallelLoop* parent_;
  size_t end_;
  size_t next_ = 0;
  size_t finished_ = 0;
  size_t failed_at_ = 0;
  std::exception_ptr failure_;
};

/// Makes such a loop and waits for it.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

/// The same or, unless `in_parallel`, in order on the caller's thread.
inline void for_each_index(size_t count, bool in_parallel, const std::function<void(size_t)>& work) {
  if (in_parallel) return parallel_for(count, work);
  for (size_t i = 0; i < count; ++i) work(i);
}

}  // namespace planlint
