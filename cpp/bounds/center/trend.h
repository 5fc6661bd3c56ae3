// How a node's ascent is getting on, round by round.
#pragma once

#include "bounds/bound.h"
#include "bounds/center/tactics.h"

namespace mssc {

// The guess is the bound if no center is better than the known ones. The outlook is the bound if all gained
// the mean. Neither proves anything, but the outlook settles long before the guess.
class Trend {
 public:
  explicit Trend(const NodeTask& task) : task_(task) {}

  void add(double outlook, double guess) { outlooks_.push_back(outlook), guesses_.push_back(guess); }
  void revise(double guess) { guesses_.back() = guess; }
  void restart() { outlooks_ = {outlooks_.back()}, guesses_ = {guesses_.back()}; }

  double guess() const { return guesses_.back(); }
  double shortfall() const { return task_.goal() - guess(); }

  // What the outlook lacks of the goal and of the room that a proof needs.
  double real_gap() const { return task_.goal() + kRoom * task_.allowance() - outlooks_.back(); }

  bool hopeful() const { return shortfall() < -kSurplus * task_.allowance(); }
  bool outlook_is_past_goal() const { return real_gap() < -kSurplus * task_.allowance(); }

  bool outlook_has_settled(Patience patience) const {
    if (std::ssize(outlooks_) < patience.rounds + 2 || !(real_gap() > 0)) return false;
    return outlooks_.back() - outlooks_.end()[-1 - patience.rounds] < patience.share * real_gap();
  }

  // `bias` is the error that the smoothing may still cause.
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
  static constexpr double kSurplus = 0.12;    // of the allowance: the room that a box search needs
  static constexpr double kRoom = 0.2;        // and that with the noise in the gains
  static constexpr int kPatientRounds = 150;  // after these, slow progress ends a node even if it is unsteady

  const NodeTask& task_;
  std::vector<double> outlooks_, guesses_;
};

}  // namespace mssc
