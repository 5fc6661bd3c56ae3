// If the incumbent stays optimal under a small surcharge, the dual matrix for the true cost has a gap in
// its spectrum, and proves the bound long before it converges. If not, the surcharge has to go.
#pragma once

namespace mssc {

class Surcharge {
 public:
  static constexpr int kWindow = 6;  // rounds over which progress is judged

  // Of the incumbent's cost.
  double share() const { return share_; }

  // Returns whether it has to be applied anew: it has shrunk, or the incumbent has changed.
  bool update(int round, bool slow, double incumbent_cost) {
    if (share_ == 0 || round < 2) return false;
    const bool in_the_way = slow && round >= next_check_;
    if (in_the_way) share_ /= 3, next_check_ = round + kWindow;
    const bool stale = charged_cost_ != incumbent_cost;
    charged_cost_ = incumbent_cost;
    return in_the_way || stale;
  }

  void cancel() { share_ = 0; }

 private:
  double share_ = 2.5e-3, charged_cost_ = 0;
  int next_check_ = 2 * kWindow;
};

}  // namespace mssc
