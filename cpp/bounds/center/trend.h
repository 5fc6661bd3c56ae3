// How a node's ascent is getting on, round by round.
#pragma once

#include "bounds/bound.h"
#include "bounds/center/tuning.h"

namespace mssc {

// The guess is what the prices would prove if no center gained more than the known ones. The outlook is what
// they would prove if the pool's centers all gained their mean. It settles on the relaxation's value long
// before the guess does, and so tells early whether a node must branch. Neither proves anything.
class Trend {
 public:
  explicit Trend(const NodeTask& task) : task_(task) {}

  void add(double outlook, double guess) {
    outlooks_.push_back(outlook);
    guesses_.push_back(guess);
  }
  void revise(double guess) { guesses_.back() = guess; }
  void restart() {
    outlooks_ = {outlooks_.back()};
    guesses_ = {guesses_.back()};
  }

  double guess() const { return guesses_.back(); }
  // What the guess lacks of the goal.
  double shortfall() const { return task_.goal() - guess(); }

  // What the outlook gained in the last round, or so many before.
  double progress(int back = 0) const {
    return std::ssize(outlooks_) < back + 2 ? 0 : outlooks_.end()[-1 - back] - outlooks_.end()[-2 - back];
  }

  // What the outlook lacks of the goal and of the room that a proof needs.
  double deficit() const { return task_.goal() + kRoom * task_.allowance() - outlooks_.back(); }

  bool guess_is_past_goal(double surplus) const { return shortfall() < -surplus * task_.allowance(); }
  bool outlook_is_past_goal() const { return deficit() < -kSurplus * task_.allowance(); }

  bool outlook_has_settled(Patience patience) const {
    // With a margin it asks sooner, when the first step's outlook would mislead.
    if (std::ssize(outlooks_) < patience.rounds + (patience.margin > 0 ? 3 : 2)) return false;
    const double left = deficit() + patience.margin * task_.allowance();
    return left > 0 && outlooks_.back() - outlooks_.end()[-1 - patience.rounds] < patience.share * left;
  }

  // Whether the recent rounds closed under a tenth of what is left, and that is not just noise or `bias`, the
  // error that the smoothing may still cause.
  bool guesses_have_stalled(int least_window, double bias) const {
    const int rounds = static_cast<int>(guesses_.size()), window = std::max(least_window, rounds / 6);
    if (rounds < 2 * window) return false;
    const auto recent = guesses_.end() - window;
    const double before = *std::max_element(guesses_.begin(), recent),
                 now = *std::max_element(recent, guesses_.end());
    const double left = positive(task_.goal() - now) + kSurplus * task_.allowance();
    const bool steady = bias < 0.5 * left && guess() > now - 0.05 * left;
    return !(now - before >= 0.1 * left) && (steady || rounds > kPatientRounds);
  }

 private:
  const NodeTask& task_;
  std::vector<double> outlooks_, guesses_;
};

}  // namespace mssc
