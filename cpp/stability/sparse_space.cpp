#include "sparse/clusters.h"
#include "sparse/tuning.h"
#include "stability/space.h"

namespace mssc::stability {
namespace {

constexpr double kOperationsPerStep = 4;  // in which sparse/ counts its work

class SparseSpace : public Space {
 public:
  SparseSpace(sparse::Rows rows, int k, const Control& control)
      : rows_(std::move(rows)), problem_{{rows_.n, 0, {}, rows_.w}, k, {}}, control_(control) {}

  const Problem& problem() const override { return problem_; }
  double cost(const Labels& labels) const override { return sparse::evaluate(rows_, labels, problem_.k); }

  std::vector<Reach> reaches(const Labels& labels, const Labels& homes) const override {
    const sparse::Clusters clusters(rows_, labels, control_);
    std::vector<Reach> found(rows_.n);
    std::vector<double> distances;
    for (int i = 0; i < rows_.n; ++i) {
      if (i % sparse::kRowsBetweenPolls == 0 && control_.stopped()) return {};
      clusters.measure(i, distances);
      const double own = distances[labels[i]], home = std::exchange(distances[homes[i]], kInfinity);
      const auto away = std::min_element(distances.begin(), distances.begin() + problem_.k);
      found[i] = {static_cast<int>(away - distances.begin()), own, home, *away};
    }
    return found;
  }

  double pass_work() const override {
    using sparse::Clusters;
    return kOperationsPerStep *
           (2 * Clusters::pass_work(rows_, problem_.k) + 4 * Clusters::pass_work(rows_, 1));
  }

  Labels descend(Labels labels, Random& random, Effort& effort) override {
    renumber(labels, problem_.k);
    sparse::Clusters clusters(rows_, std::move(labels), control_);
    clusters.grow_to(problem_.k, problem_.k, random);
    clusters.descend([](double) { return false; });
    effort.work += kOperationsPerStep * clusters.work();
    return clusters.labels();
  }
  Labels restart(Random& random, Effort& effort) override { return descend(Labels(rows_.n), random, effort); }

 private:
  sparse::Rows rows_;
  Problem problem_;
  const Control& control_;
};

}  // namespace

std::unique_ptr<Space> sparse_space(sparse::Rows rows, int k, const Control& control) {
  return std::make_unique<SparseSpace>(std::move(rows), k, control);
}

}  // namespace mssc::stability
