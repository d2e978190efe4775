#include "execute/projection/key_cut.h"

#include <algorithm>

#include "base/text.h"

namespace planlint {
namespace {

ptrdiff_t position_among(Exprs keys, int64_t column) {
  return std::ranges::find_if(keys,
                              [&](const Expr& key) {
                                return without_wrappers(key).is_column() &&
                                       without_wrappers(key).id == column;
                              }) -
         keys.begin();
}

}  // namespace

bool KeyCut::is_within(Exprs keys) const {
  return !columns.empty() && std::ranges::all_of(columns, [&](int64_t id) {
    return position_among(keys, id) < std::ssize(keys);
  });
}

bool KeyCut::matches(Exprs keys, const KeyCut& other, Exprs other_keys) const {
  return is_within(keys) && columns.size() == other.columns.size() &&
         std::ranges::all_of(other.columns, [&](int64_t id) {
           const ptrdiff_t position = position_among(other_keys, id);
           return position < std::ssize(keys) &&
                  std::ranges::count(columns, without_wrappers(keys[position]).id) > 0;
         });
}

KeyCut KeyCut::of_scan(Exprs output, const std::vector<std::string>& names, double scale) {
  KeyCut cut{.scale = scale};
  for (const std::string& name : names) {
    const auto column =
        std::ranges::find_if(output, [&](const Expr& each) { return equals_ignoring_case(each.text, name); });
    if (column == output.end()) return {};
    cut.columns.push_back(column->id);
  }
  return cut;
}

KeyCut KeyCut::through(Exprs output) const {
  KeyCut cut = *this;
  for (const Expr& named : output) {
    if (named.kind != ExprKind::Alias || !without_wrappers(named.args[0]).is_column()) continue;
    const int64_t source = without_wrappers(named.args[0]).id;
    if (position_among(output, source) == std::ssize(output))
      std::ranges::replace(cut.columns, source, named.id);
  }
  return cut;
}

}  // namespace planlint
