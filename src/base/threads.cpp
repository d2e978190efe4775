#include "base/threads.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <list>
#include <system_error>
#include <thread>

namespace planlint {
namespace {

// Address space only: a page costs memory once it is touched.
constexpr size_t kStackBytes = size_t{512} << 20;

/// std::thread cannot choose the size of its stack.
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

}  // namespace

void on_deep_stack(const std::function<void()>& work) {
  std::exception_ptr failure;
  {
    const DeepThread thread([&] {
      try {
        work();
      } catch (...) {
        failure = std::current_exception();
      }
    });
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto drain = [&] {
    try {
      for (size_t i = next++; i < count && !failed; i = next++) work(i);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  {
    const size_t threads = count < 2 ? 1 : std::min<size_t>(count, std::thread::hardware_concurrency());
    std::list<DeepThread> others;
    for (size_t i = 1; i < threads; ++i) others.emplace_back(drain);
    drain();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace planlint
