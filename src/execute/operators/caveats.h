#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace planlint {

/// Something that the executor took to be so, in order to go on.
struct Assumption {
  enum class Kind {
    Choice,  ///< A way in which Spark may run it, or the plain reading of a constant. Still measured.
    Guess    ///< What the query means where its plan does not say. The count may be wrong.
  };

  Kind kind = Kind::Choice;
  std::string text;
  /// Asked after the run: whether the data made it count. Ties matter only where there are some.
  std::function<bool()> matters = [] { return true; };
};

inline Assumption choice(std::string text) { return {Assumption::Kind::Choice, std::move(text)}; }
inline Assumption guess(std::string text) { return {Assumption::Kind::Guess, std::move(text)}; }

/// What a figure or a column owes to more than the plan and the data.
class Caveats {
 public:
  /// Passes over one with no text.
  void assume(Assumption assumption);
  void add(const Caveats& other);

  /// The same, but its assumptions matter only if `condition` holds too.
  Caveats only_if(const std::function<bool()>& condition) const;

  /// After the run: the assumptions that mattered, in words; all of them, or those of one kind.
  std::string in_words(std::optional<Assumption::Kind> kind = std::nullopt) const;

  bool totals = false;  ///< It rests on a count or sum, which would be larger on the full data.
  bool neighbours =
      false;             ///< It rests on particular other rows, as lag() does, which a sample mostly lacks.
  bool windows = false;  ///< It rests on a window function, which would differ too.

 private:
  std::vector<std::shared_ptr<const Assumption>> assumptions_;
};

}  // namespace planlint
