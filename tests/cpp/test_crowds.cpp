// The ascent's preconditioner, against the matrix that it stands for.
#include <doctest/doctest.h>

#include <numeric>

#include "base/random.h"
#include "bounds/center/crowds.h"

namespace mssc {
namespace {

constexpr int kBlocks = 12, kVariables = kBlocks * kLanes, kCrowds = 10;
constexpr double kStiffness = 0.7;

TEST_CASE("the crowds' metric inverts its matrix, unless that is too dear") {
  Random random(0);
  std::vector<Crowd> crowds(kCrowds);
  std::vector<std::vector<double>> slopes;  // by column
  for (int g = 0; g < kCrowds; ++g) {
    std::vector<double> dense(kVariables);
    for (int i = g * kLanes; i < (g + 1 + g % 3) * kLanes; ++i) {
      dense[i] = static_cast<float>(random.uniform());
      crowds[g].add_slope(i, static_cast<float>(dense[i]));
    }
    crowds[g].columns.resize(1 + random.below(4));
    slopes.insert(slopes.end(), crowds[g].columns.size(), dense);
  }
  for (int i = 0; i < kVariables; ++i) {
    double mean = 0;
    for (const auto& column : slopes) mean += column[i] / slopes.size();
    for (auto& column : slopes) column[i] -= mean;
  }
  CHECK_FALSE(CrowdMetric::make(crowds, kBlocks, kStiffness, 10, 1));
  const auto metric = CrowdMetric::make(crowds, kBlocks, kStiffness, kInfinity, 1);
  REQUIRE(metric);

  std::vector<float> given(kVariables);
  for (float& each : given) each = static_cast<float>(random.uniform() - 0.5);
  std::vector<float> solved = given;
  metric->solve(solved.data());
  std::vector<double> back(solved.begin(), solved.end());
  for (const auto& column : slopes) {
    const double along = std::inner_product(column.begin(), column.end(), solved.begin(), 0.0);
    for (int i = 0; i < kVariables; ++i) back[i] += kStiffness * along * column[i];
  }
  double discount = 0;
  for (int i = 0; i < kVariables; ++i) {
    CHECK(back[i] == doctest::Approx(given[i]).epsilon(1e-4));
    discount += given[i] * (given[i] - solved[i]);
  }
  CHECK(metric->discount(given.data()) == doctest::Approx(discount).epsilon(1e-4));
}

}  // namespace
}  // namespace mssc
