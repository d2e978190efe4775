#include "base/threads.h"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <future>
#include <list>
#include <system_error>
#include <thread>
#include <utility>

namespace planlint {
namespace {

// It holds the depths of plan/limits.h. A page costs memory only once it is touched.
#ifdef __OPTIMIZE__
constexpr size_t kStackBytes = size_t{64} << 20;
#else
constexpr size_t kStackBytes = size_t{192} << 20;  // Frames are several times as large.
#endif

/// std::thread cannot choose the size of its stack, which on macOS is half a megabyte.
class DeepThread {
 public:
  explicit DeepThread(std::function<void()> work) : work_(std::move(work)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    const int error = pthread_create(&thread_, &attributes, &DeepThread::run, this);
    pthread_attr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  }
  DeepThread(const DeepThread&) = delete;
  DeepThread& operator=(const DeepThread&) = delete;
  ~DeepThread() { pthread_join(thread_, nullptr); }

 private:
  static void* run(void* self) {
    static_cast<DeepThread*>(self)->work_();
    return nullptr;
  }

  std::function<void()> work_;
  pthread_t thread_{};
};

/// The loops that have calls left, and the threads that look for them. It is never freed, so that a program
/// need not wait for those to end.
struct Pool {
  std::mutex mutex;
  std::condition_variable changed;
  std::list<ParallelLoop*> open;
  std::list<DeepThread> workers;
};

Pool& pool() {
  static auto* const only = new Pool;
  return *only;
}

thread_local const ParallelLoop* current_loop = nullptr;

}  // namespace

void on_deep_stack(const std::function<void()>& work) {
  std::packaged_task<void()> task(work);
  std::future<void> done = task.get_future();
  const DeepThread thread(std::ref(task));
  done.get();
}

ParallelLoop::ParallelLoop(size_t count, std::function<void(size_t)> work)
    : work_(std::move(work)), parent_(current_loop), end_(count) {
  if (count == 0) return;
  static const size_t cores = std::thread::hardware_concurrency();
  const std::lock_guard lock(pool().mutex);
  // A thread is started only once there may be a call for it.
  for (size_t i = 0; i < count && pool().workers.size() + 1 < cores; ++i)
    pool().workers.emplace_back([] { serve(nullptr); });
  pool().open.push_back(this);
  pool().changed.notify_all();
}

ParallelLoop::~ParallelLoop() {
  {
    const std::lock_guard lock(pool().mutex);
    close();
  }
  serve(this);
}

void ParallelLoop::wait() {
  serve(this);
  if (failure_) std::rethrow_exception(failure_);
}

void ParallelLoop::close() {
  end_ = next_;
  pool().open.remove(this);
}

bool ParallelLoop::is_within(const ParallelLoop* outer) const {
  const ParallelLoop* loop = this;
  while (loop != nullptr && loop != outer) loop = loop->parent_;
  return loop == outer;
}

/// A thread that waits takes no call from outside its loop, since that call might wait for the thread.
void ParallelLoop::serve(const ParallelLoop* awaited) {
  std::unique_lock lock(pool().mutex);
  while (awaited == nullptr || awaited->finished_ < awaited->end_) {
    const auto found =
        std::ranges::find_if(pool().open, [&](const ParallelLoop* loop) { return loop->is_within(awaited); });
    if (found == pool().open.end()) {
      pool().changed.wait(lock);
    } else {
      (*found)->make_call(lock);
    }
  }
}

void ParallelLoop::make_call(std::unique_lock<std::mutex>& lock) {
  const size_t index = next_++;
  if (next_ == end_) close();
  lock.unlock();
  const ParallelLoop* outer = std::exchange(current_loop, this);
  std::exception_ptr failure;
  try {
    work_(index);
  } catch (...) {
    failure = std::current_exception();
  }
  current_loop = outer;
  lock.lock();
  if (failure) {
    // Every lower call has begun, so the error that is shown does not depend on timing.
    close();
    if (!failure_ || index < failed_at_) std::tie(failure_, failed_at_) = std::tie(failure, index);
  }
  if (++finished_ == end_) pool().changed.notify_all();
}

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
  if (count == 1) work(0);
  if (count > 1) ParallelLoop(count, std::cref(work)).wait();
}

}  // namespace planlint
