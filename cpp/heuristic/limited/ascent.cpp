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
    for (int o = 0; o < std::ssize(values_); ++o)
      if (border.options[o].cost < kInfinity) into_[border.options[o].bin].push_back(o);
    effort.work += work::kOption / 2 * std::ssize(values_);
    take(prices);
    double margins = 0, count = kUnderflow;
    for (const std::vector<int>& options : into_)
      for (int o : options) {
        const int own = border.chosen[border.options[o].owner];
        margins += values_[o] - values_[own];
        count += o != own;
      }
    // Never 0, so that points can pass between bins that tie.
    const double radius =
        median(1 / tuning::kHighestPrice, tuning::kTrustedMargins * margins / count, tuning::kHighestPrice);
    for (std::size_t at = 0; at < prices.size(); ++at) {
      const double reach = radius / bins_.unit[at % bins_.columns];
      trusted_.push_back({prices[at] - reach, prices[at] + reach});
    }
  }

  // Single prices creep along a ridge, as where two columns are alike. This goes on the way that they have
  // come from `earlier`, for as long as the dual rises.
  void leap(const Prices& earlier) {
    const Prices start = prices_;
    Prices best = start, next = start;
    double highest = dual();
    for (int leaps = 0; leaps < tuning::kMostLeaps; ++leaps) {
      for (std::size_t at = 0; at < next.size(); ++at) {
        const double price = start[at] + std::ldexp(start[at] - earlier[at], leaps - 1);
        next[at] = median(trusted_[at].low, price * start[at] > 0 ? price : 0, trusted_[at].high);
      }
      const double value = take(next);
      if (!(value > highest)) {
        take(best);
        return;
      }
      highest = value;
      best = next;
    }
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
    const double room = positive(sign > 0 ? trusted_[at].high - price : price - trusted_[at].low);
    const double longest = returning ? std::min(room, std::abs(price)) : room;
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
    } else if (longest < room) {
      step = longest;
    } else if (sign * (sums_[at] - aim) > bins_.unit[column]) {
      step = longest;
      in_reach = false;
    }
    prices_[at] += sign * step;
    if (step > 0)
      for (int o : into_[bin]) values_[o] += sign * step * load(o)[column];
    effort_.work += work::kBreakpoint * std::ssize(into_[bin]) + work::kPush * flips;
    return flips + (longest < room && !arrived);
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

  // But for the cost of the points outside the border.
  double dual() const {
    double sum = 0;
    for (int o : border_.chosen) sum += border_.options[o].cost;
    for (int at = 0; at < std::ssize(prices_); ++at)
      sum += prices_[at] * sums_[at] - bins_.range(at / bins_.columns, at % bins_.columns).most(prices_[at]);
    return sum;
  }

  // Lets every point choose at these prices, and returns the dual.
  double take(const Prices& prices) {
    prices_ = prices;
    for (int p = 0; p < border_.size(); ++p) {
      for (int o = border_.first[p]; o < border_.first[p + 1]; ++o)
        values_[o] = border_.options[o].cost + bins_.toll(prices_, border_.points[p], border_.options[o].bin);
      const int own = border_.chosen[p], other = rival(own);
      if (other >= 0 && values_[other] < values_[own]) choose(other);
    }
    effort_.work += (work::kOption / 2 + 2 * bins_.columns) * std::ssize(values_);
    return dual();
  }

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
  std::vector<Range> trusted_;  // by price: beyond this, options that the border lacks would come into play
  std::vector<double> sums_;
  std::vector<double> values_;          // by option: its cost with the prices
  std::vector<std::vector<int>> into_;  // by bin: its options
  std::vector<Breakpoint> breakpoints_;
};

}  // namespace

bool ascend(Border& border, const Partition& partition, Prices& prices, int sweeps, const Control& control,
            Effort& effort) {
  Ascent ascent(border, partition, prices, effort);
  Prices earlier = prices;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    const Prices last = prices;
    int changes = 0;
    ascent.in_reach = true;
    for (int bin = 0; bin < partition.bins->count; ++bin) {
      if (control.stopped()) return false;
      for (int r = 0; r < partition.bins->columns; ++r) changes += ascent.adjust(bin, r);
    }
    if (changes == 0 || (sweep >= tuning::kSweeps && (!ascent.in_reach || changes <= partition.bins->count)))
      break;
    if (sweep > 0 && sweep + 1 < sweeps) ascent.leap(earlier);
    earlier = last;
  }
  return ascent.in_reach;
}

}  // namespace mssc::limited
