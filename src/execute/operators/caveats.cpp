#include "execute/operators/caveats.h"

#include <algorithm>

#include "base/text.h"

namespace planlint {

void Caveats::assume(Assumption assumption) {
  if (!assumption.text.empty()) assumptions_.push_back(std::make_shared<Assumption>(std::move(assumption)));
}

void Caveats::add(const Caveats& other) {
  totals = totals || other.totals;
  neighbours = neighbours || other.neighbours;
  windows = windows || other.windows;
  for (const auto& assumption : other.assumptions_) {
    if (std::ranges::count(assumptions_, assumption) == 0) assumptions_.push_back(assumption);
  }
}

Caveats Caveats::only_if(const std::function<bool()>& condition) const {
  Caveats narrowed = *this;
  for (auto& each : narrowed.assumptions_) {
    each = std::make_shared<Assumption>(Assumption{
        each->kind, each->text, [condition, wider = each] { return condition() && wider->matters(); }});
  }
  return narrowed;
}

std::string Caveats::in_words(std::optional<Assumption::Kind> kind) const {
  std::vector<std::string> texts;
  for (const auto& each : assumptions_) {
    if ((!kind || each->kind == kind) && std::ranges::count(texts, each->text) == 0 && each->matters())
      texts.push_back(each->text);
  }
  return join(texts, "; ");
}

}  // namespace planlint
