#include <algorithm>
#include <numeric>

#include "heuristic/heuristic.h"
#include "heuristic/nearest.h"
#include "model/reduction.h"
#include "stability/pick.h"
#include "stability/space.h"
#include "stability/tuning.h"

namespace mssc::stability {
namespace {

class DenseSpace : public Space {
 public:
  DenseSpace(Model model, std::vector<int> weightless, const Settings& settings, const Control& control)
      : rows_(std::move(model.rows)),
        root_(Reduction::taking(rows_, model.k, model.constraints)),
        weightless_(std::move(weightless)),
        settings_(settings),
        control_(control) {}

  const Problem& problem() const override { return root_.problem; }
  Labels of_points(const Labels& row_labels) const override { return pick(row_labels, root_.first_row); }
  Labels of_rows(const Labels& labels) const override { return pick(labels, root_.group_of); }

  double cost(const Labels& labels) const override {
    const Points& rows = rows_.n ? rows_ : problem().points;
    Labels paying = of_rows(labels);
    for (int row : weightless_) paying[row] = problem().k;
    // In ascending order, so that the clusters' numbers change no digit.
    std::vector<double> costs = Moments(rows.x, rows.w, paying, problem().k).cost;
    std::ranges::sort(costs);
    return std::accumulate(costs.begin(), costs.end(), 0.0);
  }

  std::vector<Reach> reaches(const Labels& labels, const Labels& homes) const override {
    const Points& points = problem().points;
    const int k = problem().k;
    const Centers centers = Moments(points.x, points.w, labels, k).centers;
    std::vector<Reach> found(points.n);
    const auto take = [&](int i, const NearestTwo& nearest) {
      const auto to = [&](std::size_t c) {
        return std::cmp_equal(c, k) ? 0 : squared_distance(points.row(i), &centers[c * points.d], points.d);
      };
      const int away = nearest.first != homes[i] ? nearest.first : k > 1 ? nearest.second : k;
      const double own = to(labels[i]);
      found[i] = {away, own, labels[i] == homes[i] ? own : to(homes[i]), to(away)};
    };
    Effort effort{settings_.threads};
    if (!for_each_nearest(points, centers, control_, effort, take)) return {};
    return found;
  }

  double pass_work() const override {
    const Points& points = problem().points;
    return points.n * (work_to_place(points.d, problem().k) + 4 * work::kEvaluation * work::visit(points.d));
  }

  Labels descend(Labels labels, Random&, Effort& effort) override {
    return feasible(heuristic().from_labels(std::move(labels), effort));
  }
  Labels restart(Random& random, Effort& effort) override {
    return feasible(heuristic().start(random, {}, effort));
  }

 private:
  static Labels feasible(Clustering found) {
    return found.cost < kInfinity ? std::move(found.labels) : Labels();
  }

  const Heuristic& heuristic() {
    if (!heuristic_)
      heuristic_.emplace(problem(), control_, settings_.threads, kHeuristicShare * settings_.memory_limit);
    return *heuristic_;
  }

  Points rows_;  // empty if the root has taken them
  Reduction root_;
  std::vector<int> weightless_;
  const Settings& settings_;
  const Control& control_;
  std::optional<Heuristic> heuristic_;
};

}  // namespace

std::unique_ptr<Space> dense_space(Model model, std::vector<int> weightless, const Settings& settings,
                                   const Control& control) {
  remove_offsets(model.rows);
  return std::make_unique<DenseSpace>(std::move(model), std::move(weightless), settings, control);
}

}  // namespace mssc::stability
