#include "model/packing.h"

#include <algorithm>
#include <numeric>

namespace mssc {
namespace {

constexpr int kPollSteps = 1024;

// Labels the points in turn, the heaviest first, and backs up as soon as the rest cannot meet some range.
class Packing {
 public:
  explicit Packing(const Problem& problem)
      : problem_(problem),
        limits_(problem.limits),
        k_(problem.k),
        order_(problem.points.n),
        labels_(problem.points.n, -1),
        sizes_(k_ + 1),
        earlier_(k_, -1),
        sums_(static_cast<std::size_t>(k_ + 1) * limits_.count),
        rest_(limits_.count, {0, 0}) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, [&](int a, int b) { return before(a, b); });
    for (int i : order_) add_to_rest(i, 1);
    for (const std::vector<int>& kind : limits_.kinds(k_))
      for (std::size_t j = 1; j < kind.size(); ++j) earlier_[kind[j]] = kind[j - 1];
  }

  std::optional<Labels> run(double work, const Control& control) {
    const int n = problem_.points.n, last = problem_.outliers.empty() ? k_ - 1 : k_;
    const double step_work = 30 + 4.0 * k_ * limits_.count;
    for (std::int64_t depth = 0, step = 1; depth >= 0; ++step) {
      if (step * step_work > work || (step % kPollSteps == 0 && control.stopped())) return {};
      const int i = order_[depth], tried = labels_[i];
      if (tried >= 0) move(i, tried, -1);
      // Points that can trade places take ascending labels.
      const bool twin = depth > 0 && !before(order_[depth - 1], i) && problem_.conflicts.of(i).empty();
      int label = std::max(tried + 1, twin ? labels_[order_[depth - 1]] : 0);
      while (label <= last && !may_take(i, label)) ++label;
      labels_[i] = label <= last ? label : -1;
      if (label > last) {
        --depth;
        continue;
      }
      move(i, label, 1);
      if (!has_hope(n - 1 - static_cast<int>(depth))) continue;
      if (depth + 1 < n) {
        ++depth;
      } else if (problem_.allows(labels_)) {
        return labels_;
      }
    }
    return Labels();
  }

 private:
  double rows(int i) const { return problem_.outliers.empty() ? 1 : problem_.outliers.rows[i]; }

  bool before(int a, int b) const {
    const auto key = [&](int i) { return std::pair(problem_.conflicts.of(i).size(), rows(i)); };
    if (key(a) != key(b)) return key(a) > key(b);
    return std::lexicographical_compare(limits_.load(b), limits_.load(b + 1), limits_.load(a),
                                        limits_.load(a + 1));
  }

  // Clusters of one kind open in order.
  bool may_take(int i, int label) const {
    if (label == k_) return true;
    return (earlier_[label] < 0 || sizes_[earlier_[label]] > 0) &&
           std::ranges::none_of(problem_.conflicts.of(i), [&](int j) { return labels_[j] == label; });
  }

  void add_to_rest(int i, int sign) {
    rest_rows_ += sign * rows(i);
    for (int r = 0; r < limits_.count; ++r)
      (limits_.load(i)[r] < 0 ? rest_[r].low : rest_[r].high) += sign * limits_.load(i)[r];
  }

  void move(int i, int label, int sign) {
    add_to_rest(i, -sign);
    sizes_[label] += sign * rows(i);
    for (int r = 0; r < limits_.count; ++r) sums_[label * limits_.count + r] += sign * limits_.load(i)[r];
  }

  bool has_hope(int points_left) const {
    const Outliers& outliers = problem_.outliers;
    if (std::count(sizes_.begin(), sizes_.end() - 1, 0.0) > points_left) return false;
    if (!outliers.priced() && !Range{sizes_[k_], sizes_[k_] + rest_rows_}.holds(outliers.count)) return false;
    for (int r = 0; r < limits_.count; ++r) {
      double lacking = 0, excess = 0;
      for (int c = 0; c < k_; ++c) {
        lacking += positive(limits_.of(c)[r].low - sums_[c * limits_.count + r]);
        excess += positive(sums_[c * limits_.count + r] - limits_.of(c)[r].high);
      }
      if (lacking > rest_[r].high || excess > -rest_[r].low) return false;
    }
    return true;
  }

  const Problem& problem_;
  const Limits& limits_;
  int k_;
  std::vector<int> order_;
  Labels labels_;
  std::vector<double> sizes_;  // in rows, and last of those left out
  std::vector<int> earlier_;   // the cluster before each one of its kind, or -1
  std::vector<double> sums_;
  std::vector<Range> rest_;  // the sums of the negative and of the positive loads that have no label yet
  double rest_rows_ = 0;
};

}  // namespace

std::optional<Labels> pack(const Problem& problem, double work, const Control& control) {
  return Packing(problem).run(work, control);
}

}  // namespace mssc
