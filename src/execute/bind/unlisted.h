#pragma once

#include <unordered_set>
#include <vector>

#include "plan/plan.h"

namespace planlint {

/// Finds the columns that a plan reads without printing where they are made. Simple mode prints no results of
/// an aggregate and no column of a Range, and cuts long lists short.
class UnlistedColumns {
 public:
  explicit UnlistedColumns(const Plan& plan);

  /// The id under which an aggregate must give the key at this place.
  struct RenamedKey {
    int64_t id;
    size_t place;
  };

  struct Above {
    std::vector<Expr> unlisted;  ///< Those that only this node can have made, in the order of their ids.
    std::unordered_set<int64_t> read;     ///< The ids of all that is read, listed or not.
    std::unordered_set<int64_t> pivoted;  ///< Those of them that a pivot spreads.
    bool complete = false;                ///< A projection above shows that the node gives nothing else.
    bool marks_longs = false;  ///< The ids of bigints end in L. Tools that renumber a plan drop that.
    std::optional<RenamedKey> renamed_key;
  };
  Above above(NodeId id) const;

 private:
  const Plan& plan_;
  std::unordered_set<int64_t> listed_;
  bool marks_longs_ = false;
  std::vector<bool> open_;  ///< Whether a node may give unlisted columns.
};

/// The column whose values a function spreads over an array; null unless it is a pivot.
const Expr* pivoted_column(const Expr& function);

bool cuts_list_short(const Node& node);

/// All the expressions that a node evaluates.
std::vector<Exprs> expressions_of(const Node& node);

}  // namespace planlint
