#include "bounds/sdp/admm.h"

#include "bounds/sdp/choice.h"

namespace mssc {

template <class Real>
Admm<Real>::Admm(NodeTask& task)
    : problem_(task.problem()),
      charge_(task.charge),
      layout_(problem_, {choose_blocks(task.root.problem), weightless_points(problem_)}),
      side_by_side_(layout_.size() > 1 && problem_.points.n >= sdp::kThreadedPoints ? task.threads : 1) {
  Start<Real> start = start_node<Real>(task, layout_);
  blocks_.reserve(layout_.size());
  for (int t = 0; t < layout_.size(); ++t)
    blocks_.emplace_back(task, layout_, t, std::move(start.blocks[t]),
                         t + 1 < layout_.size() ? Symmetric<Real>(start.cost) : std::move(start.cost));
  if (problem_.within(kCannotLinks)) return;
  dense_.emplace(problem_, layout_, std::move(start.multipliers));
  for (int t = 0; t < layout_.size(); ++t) blocks_[t].reprice(dense_->terms(t, blocks_[t].iterate().unit));
}

template <class Real>
template <class Body>
void Admm<Real>::for_blocks(const Body& body) {
  parallel_for(layout_.size(), side_by_side_, [&](int t) { body(t, blocks_[t]); });
}

// The polyhedron's multipliers are not solved for. The cuts and the dense rows each improve theirs in turn.
template <class Real>
bool Admm<Real>::step() {
  if (!dense_) return blocks_[0].step();
  std::vector<char> sound(layout_.size());
  for_blocks([&](int t, AdmmBlock<Real>& block) {
    sound[t] = block.step();
    dense_->measure(t, block);
  });
  if (std::ranges::count(sound, false) > 0) return false;
  dense_->ascend(blocks_[0].iterate().rho);
  for_blocks([&](int t, AdmmBlock<Real>& block) { block.reprice(dense_->terms(t, block.iterate().unit)); });
  return true;
}

template <class Real>
void Admm<Real>::renew_cuts(int block, const Cuts& fresh) {
  blocks_[block].renew_cuts(fresh);
}

template <class Real>
void Admm<Real>::balance_penalty() {
  double primal = 0, dual = 0;
  for (AdmmBlock<Real>& block : blocks_) block.add_travel(primal, dual);
  if (!(primal > 0 && dual > 0)) return;
  const Iterate<Real>& at = blocks_[0].iterate();
  const double wanted = sdp::kPenaltyBias * std::sqrt(dual / primal) * blocks_[0].cost_step();
  const double rho = std::clamp(at.rho * std::clamp(std::sqrt(wanted), 0.5, 2.0),
                                sdp::kLeastPenalty * at.unit, sdp::kMostPenalty * at.unit);
  const double factor = rho / at.rho;
  if (std::abs(factor - 1) > 0.05)
    for (AdmmBlock<Real>& block : blocks_) block.scale_penalty(factor);
}

template <class Real>
void Admm<Real>::set_surcharge(const Labels& labels, double amount) {
  if (charge_) return;
  for (int t = 0; t < layout_.size(); ++t)
    blocks_[t].set_surcharge(labels_in_block(labels, layout_, t), amount);
}

template <class Real>
void Admm<Real>::track_closely() {
  for (AdmmBlock<Real>& block : blocks_) block.track_closely();
}

template <class Real>
double Admm<Real>::estimate(int steps) {
  for_blocks([&](int, AdmmBlock<Real>& block) { block.estimate(steps); });
  estimate_ = dense_ ? priced_constant(problem_, dense_->multipliers().prices) : 0;
  for (const AdmmBlock<Real>& block : blocks_) estimate_ += block.last_estimate();
  return estimate_;
}

template <class Real>
double Admm<Real>::work() const {
  double sum = dense_ ? dense_->work() : 0;
  for (const AdmmBlock<Real>& block : blocks_) sum += block.work();
  return sum;
}

template <class Real>
DualPoint Admm<Real>::dual_point() const {
  DualPoint dual{{}, blocks_[0].iterate().rho, estimate_, layout_.choice};
  dual.charge = charge_;
  if (dense_) dual.rows = dense_->multipliers();
  for (const AdmmBlock<Real>& block : blocks_) dual.blocks.push_back(block.dual_block());
  return dual;
}

template <class Real>
std::vector<Dense<float>> Admm<Real>::solution_factors() const {
  std::vector<Dense<float>> factors;
  for (const AdmmBlock<Real>& block : blocks_) factors.push_back(block.solution_factor());
  return factors;
}

template <class Real>
std::shared_ptr<WarmStart> Admm<Real>::release() {
  auto warm = std::make_shared<SdpWarmStart<Real>>();
  for (AdmmBlock<Real>& block : blocks_) warm->blocks.push_back(block.release());
  if (dense_) warm->multipliers = dense_->multipliers();
  warm->points = problem_.points;
  return warm;
}

template class Admm<float>;
template class Admm<double>;

}  // namespace mssc
