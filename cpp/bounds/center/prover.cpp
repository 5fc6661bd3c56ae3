#include "bounds/center/prover.h"

#include "bounds/center/limited/box_search.h"

namespace mssc {

bool CenterProver::prove(const Levelling& prices, double slack, double margin) {
  const int k = dual_.problem.k;
  const double enough = dual_.bound(0) - task_.goal() - 0.02 * task_.allowance();
  return search({prices.top(), enough / k, slack / k, prices.top() - margin / k, task_.work_limit});
}

bool CenterProver::prove_roughly(const Levelling& prices, double slack) {
  return search({prices.top(), -kInfinity, slack / dual_.problem.k, prices.top(), task_.work_limit});
}

void CenterProver::skim(double slack, double margin, double caution) {
  const int k = dual_.problem.k;
  const double level = dual_.mean_gain();
  const BoxGoal goal{level, -kInfinity, slack / k, level - margin / k, task_.work_limit, caution};
  std::optional<BoxProof> result = search_boxes(dual_, goal, task_.threads, task_.control);
  const double spent = result ? result->work : positive(task_.work_limit);
  work_ += spent;
  task_.work_limit -= spent;
  if (result) found = std::move(result->found);
}

bool CenterProver::search(const BoxGoal& goal) {
  auto proof = dual_.loads ? search_boxes_under_limits(dual_, goal, task_.threads, task_.control)
                           : search_boxes(dual_, goal, task_.threads, task_.control, &record_);
  work_ += proof ? proof->work : positive(task_.work_limit);
  if (!proof) return false;
  task_.work_limit -= proof->work;
  earn(proof->work);
  surprised_ = proof->best > goal.known;
  found = std::move(proof->found);
  task_.prove(frame_.lift(task_.problem().points, proof->bound), evidence(*proof));
  return true;
}

void CenterProver::earn(double work) {
  last_work_ = work;
  if (dual_.loads || dual_.blocks.d <= kMostCutDimensions) return;
  task_.work_limit = std::max(task_.work_limit, std::min(kSearchGrowth * work, task_.budget_left));
}

Evidence CenterProver::evidence(BoxProof& proof) const {
  std::vector<double> tolls;
  std::vector<int> conflicts, triples;
  for (auto [a, b] : dual_.problem.conflicts.pairs()) conflicts.insert(conflicts.end(), {a, b});
  for (const auto& [points, toll] : dual_.triples) {
    triples.insert(triples.end(), points.begin(), points.end());
    tolls.push_back(toll);
  }
  Evidence result{"center", {{"basis", frame_.basis()}, {"conflicts", conflicts}}};
  result.arrays["multipliers"] = dual_.prices_by_point();
  result.arrays["boxes"] = std::move(proof.boxes);
  if (proof.follow < 1) result.arrays["follow"] = std::vector<double>{proof.follow};
  if (dual_.loads || !dual_.regions.empty()) {
    std::vector<double> rents;
    for (const Region& region : dual_.regions) rents.push_back(region.rent);
    result.arrays["rents"] = std::move(rents);
  }
  if (dual_.loads) {
    result.arrays["splits"] = std::move(proof.splits);
    result.arrays["shifts"] = std::move(proof.shifts);
    result.arrays["load_prices"] = std::move(proof.load_prices);
  }
  if (!tolls.empty()) {
    result.arrays["triples"] = std::move(triples);
    result.arrays["tolls"] = std::move(tolls);
  }
  return result;
}

}  // namespace mssc
