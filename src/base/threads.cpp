#include "base/threads.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace planlint {
namespace {

// Address space only: a page costs memory once it is touched.
constexpr size_t kStackBytes = size_t{512} << 20;

constexpr size_t kHeapBytes = size_t{64} << 20;  // The most that glibc gives a thread in one piece.
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kBatch = 256;

bool heaps_are_padded = false;

/// Finds this thread's free heap by borrowing it. Its start keeps small pages, which is all that a small
/// input touches.
void ask_for_huge_pages() {
  size_t size = kHeapBytes - kHugePageBytes;
  const std::unique_ptr<char[]> borrowed(new (std::nothrow) char[size]);
  if (!borrowed) return;
  void* start = borrowed.get() + kHugePageBytes;
  size -= kHugePageBytes;
  if (std::align(kHugePageBytes, kHugePageBytes, start, size) != nullptr) madvise(start, size, MADV_HUGEPAGE);
}

size_t batches_in(size_t count) { return (count + kBatch - 1) / kBatch; }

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
    if (heaps_are_padded) ask_for_huge_pages();
    static_cast<DeepThread*>(self)->work_();
    return nullptr;
  }

  std::function<void()> work_;
  pthread_t thread_{};
};

}  // namespace

void grow_heaps_in_large_steps() {
#ifdef M_TOP_PAD
  // Otherwise glibc makes a system call for each page. Pages that stay untouched cost no memory.
  heaps_are_padded = mallopt(M_TOP_PAD, kHeapBytes) == 1;
#endif
}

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
  std::mutex failing;
  size_t failed_at = count;
  std::exception_ptr failure;
  const auto drain = [&] {
    for (size_t i = next++; i < count; i = next++) {
      try {
        work(i);
      } catch (...) {
        // Every lower call has begun, so the error that is shown does not depend on timing.
        next = count;
        const std::lock_guard lock(failing);
        if (i < failed_at) failure = std::current_exception();
        failed_at = std::min(failed_at, i);
      }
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

void parallel_in_batches(size_t count, const std::function<void(size_t)>& work) {
  parallel_for(batches_in(count), [&](size_t batch) {
    for (size_t i = batch * kBatch; i < std::min(count, (batch + 1) * kBatch); ++i) work(i);
  });
}

void append_in_parallel(std::string& text, size_t count,
                        const std::function<void(std::string&, size_t)>& append) {
  std::vector<std::string> batches(batches_in(count));
  parallel_in_batches(count, [&](size_t i) { append(batches[i / kBatch], i); });
  size_t size = text.size();
  for (const std::string& batch : batches) size += batch.size();
  text.reserve(size + size / 8);  // With room for the end of a report, which would otherwise copy it all.
  for (const std::string& batch : batches) text += batch;
}

}  // namespace planlint
