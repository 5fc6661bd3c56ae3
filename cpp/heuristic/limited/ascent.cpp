#include "heuristic/limited/ascent.h"

#include <algorithm>

#include "heuristic/limited/tuning.h"

namespace mssc::limited {
namespace {

class Ascent {
 public:
  Ascent(Border& border, const Partition& partition, Prices& prices, Effort& effort)
      : bins_(*partition.bins),
        border_(border),
        prices_(prices),
        effort_(effort),
        sums_(partition.sums),
        values_(border.options.size()),
        into_(bins_.count) {
    for (int o = 0; o < std::ssize(values_); ++o) {
      const auto [bin, p, cost] = border.options[o];
      values_[o] = cost + bins_.toll(prices, border.points[p], bin);
      if (cost < kInfinity) into_[bin].push_back(o);
    }
    for (int p = 0; p < border.size(); ++p)
      if (const int other = rival(border.chosen[p]); other >= 0 && values_[other] < values_[border.chosen[p]])
        choose(other);
    effort.work += (work::kOption + bins_.columns) * std::ssize(values_);
  }

  // Returns how many points changed their choice.
  int adjust(int bin, int column) {
    const int at = bin * bins_.columns + column;
    const Range& range = bins_.range(bin, column);
    const double price = prices_[at], sum = sums_[at];
    const double sign = sum > (price < 0 ? range.low : range.high)   ? 1
                        : sum < (price > 0 ? range.high : range.low) ? -1
                                                                     : 0;
    if (sign == 0) return 0;
    // A price that heads for 0 has one end of the range as its aim until it gets there, and then the other.
    const bool returning = sign * price < 0;
    const double aim = (sign > 0) == returning ? range.low : range.high;
    const double longest = returning ? std::abs(price) : tuning::kHighestPrice / bins_.unit[column];
    list_breakpoints(bin, column, sign);
    double step = 0, next = longest;
    int flips = 0;
    bool arrived = false;
    for (; !breakpoints_.empty() && breakpoints_[0].step < longest; ++flips) {
      std::pop_heap(breakpoints_.begin(), breakpoints_.end());
      const auto [reached, option] = breakpoints_.back();
      breakpoints_.pop_back();
      arrived = sign * (sums_[at] - aim) <= std::abs(load(option)[column]) / 2;
      if (arrived) {
        next = reached;
        break;
      }
      choose(option);
      step = reached;
    }
    if (arrived) {
      // Halfway to the next point leaves no tie, on which the other prices would stall.
      step = flips ? (step + next) / 2 : 0;
    } else if (returning) {
      step = longest;
    } else if (sign * (sums_[at] - aim) > bins_.unit[column]) {
      in_reach = false;
    }
    prices_[at] += sign * step;
    if (step > 0)
      for (int o : into_[bin]) values_[o] += sign * step * load(o)[column];
    effort_.work += work::kBreakpoint * std::ssize(into_[bin]) + work::kPush * flips;
    return flips + (returning && !arrived);
  }

  bool in_reach = true;

 private:
  // The change of a price at which a point would take this option.
  struct Breakpoint {
    double step;
    int option;
    bool operator<(const Breakpoint& other) const { return step > other.step; }
  };

  const double* load(int option) const { return bins_.load(border_.points[border_.options[option].owner]); }

  // The cheapest other option of the same point, or -1.
  int rival(int option) const {
    const int p = border_.options[option].owner;
    int best = -1;
    double least = kInfinity;
    for (int o = border_.first[p]; o < border_.first[p + 1]; ++o) {
      if (o == option || !(values_[o] < least)) continue;
      best = o;
      least = values_[o];
    }
    return best;
  }

  void choose(int option) {
    const int before = std::exchange(border_.chosen[border_.options[option].owner], option);
    for (int r = 0; r < bins_.columns; ++r) {
      sums_[border_.options[before].bin * bins_.columns + r] -= load(option)[r];
      sums_[border_.options[option].bin * bins_.columns + r] += load(option)[r];
    }
  }

  void list_breakpoints(int bin, int column, double sign) {
    breakpoints_.clear();
    for (int o : into_[bin]) {
      const int own = border_.chosen[border_.options[o].owner];
      const double rate = sign * load(o)[column];
      if (own == o ? rate <= 0 : rate >= 0) continue;
      if (const int other = own == o ? rival(o) : o; other >= 0)
        breakpoints_.push_back({positive(values_[other] - values_[own]) / std::abs(rate), other});
    }
    std::make_heap(breakpoints_.begin(), breakpoints_.end());
  }

  const Bins& bins_;
  Border& border_;
  Prices& prices_;
  Effort& effort_;
  std::vector<double> sums_;
  std::vector<double> values_;          // by option: its cost with the prices
  std::vector<std::vector<int>> into_;  // by bin: its options
  std::vector<Breakpoint> breakpoints_;
};

}  // namespace

bool ascend(Border& border, const Partition& partition, Prices& prices, int sweeps, const Control& control,
            Effort& effort) {
  Ascent ascent(border, partition, prices, effort);
  for (int changes = 1; changes > 0 && sweeps > 0 && ascent.in_reach; --sweeps) {
    changes = 0;
    for (int bin = 0; bin < partition.bins->count; ++bin) {
      if (control.stopped()) return false;
      for (int r = 0; r < partition.bins->columns; ++r) changes += ascent.adjust(bin, r);
    }
  }
  return ascent.in_reach;
}

}  // namespace mssc::limited
