#include <algorithm>
#include <mutex>

#include "base/threads.h"
#include "execute/operators/operators.h"

namespace planlint {
namespace {

class Replay : public Operator {
 public:
  explicit Replay(const OperatorPtr& input) : Operator(input) { is_shared = true; }

 private:
  bool has_recorded(const Request& request) const {
    return batches_ && recorded_.with(request.columns).columns == recorded_.columns &&
           (recorded_.in_order || !request.in_order);
  }

  void produce(const Request& request, const Sink& sink) override {
    if (has_recorded(request))
      return for_each_index(batches_->size(), !request.in_order, [&](size_t i) { sink((*batches_)[i]); });
    recorded_ = request.with(batches_ ? recorded_.columns : ColumnIds());
    batches_.reset();
    std::optional<std::vector<Batch>> batches(std::in_place);
    std::mutex mutex;
    input_->run_encoded(recorded_, [&](const Batch& batch) {
      sink(batch);
      const std::lock_guard lock(mutex);
      if (!has_memory_to_spare()) batches.reset();
      if (batches) batches->push_back(batch);
    });
    batches_ = std::move(batches);
  }

  Request recorded_;
  std::optional<std::vector<Batch>> batches_;
};

}  // namespace

OperatorPtr make_replay(const OperatorPtr& input) { return std::make_shared<Replay>(input); }

}  // namespace planlint
