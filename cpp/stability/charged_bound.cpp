#include "stability/charged_bound.h"

#include "search/budget.h"
#include "stability/pick.h"
#include "stability/tuning.h"

namespace mssc::stability {
namespace {

Reduction reduce(Model model) {
  remove_offsets(model.rows);
  return Reduction::taking(model.rows, model.k, model.constraints);
}

}  // namespace

ChargedBound::ChargedBound(Job job, double amount, double upper, const ChargedBound* before)
    : settings_(std::move(job.settings)),
      control_(settings_.time_limit),
      root_(reduce(std::move(job.model))),
      charge_{pick(job.starts[0], root_.first_row), amount},
      upper_(upper - root_.constant),
      warm_(before ? before->warm_ : nullptr) {}

bool ChargedBound::suits(int groups, int k) {
  const Problem sized{{groups, 0, {}, {}}, k, {}};
  return kSdpBound.worth({sized, Settings(), nullptr, kInfinity}, true).limit > 0;
}

double ChargedBound::bytes() const { return kWarmStartShare * kSdpBound.bytes(root_.problem); }

double ChargedBound::budget() const { return Budget(settings_, root_.problem).left(); }

// The inverse of `Reduction::lift`, rounded up.
double ChargedBound::for_groups(double cost) const {
  const double whole = (cost + 1e20 * kUnderflow) / (1 - root_.relative_error) * (1 + rounding(4));
  const double root = std::sqrt(positive(whole - root_.constant)) + root_.displacement;
  return root * root * (1 + rounding(16));
}

std::pair<double, std::shared_ptr<const Evidence>> ChargedBound::claim() const {
  const std::lock_guard lock(mutex_);
  return claim_;
}

Ending ChargedBound::climb() {
  const auto known = std::make_shared<const Clustering>(Clustering{charge_.labels, {}, upper_});
  Incumbent incumbent(nullptr, known, Random(0), 1);
  NodeTask task{root_,         root_, incumbent,         control_,
                settings_.gap, 0,     settings_.threads, Random(settings_.seed)};
  task.warm = warm_.get();
  task.charge = &charge_;
  task.overhear = std::bind_front(&ChargedBound::keep_proposal, this);
  task.publish = [&](double, Evidence evidence) {
    const std::lock_guard lock(mutex_);
    claim_ = {task.proven, std::make_shared<Evidence>(std::move(evidence))};
  };
  const auto attempt = kSdpBound.prepare({root_.problem, settings_, nullptr, upper_})(task);
  std::optional<Outcome> outcome;
  while (!outcome && attempt->work() < budget()) outcome = attempt->advance();
  if (!outcome) attempt->conclude();
  work = attempt->work();
  if (control_.stopped()) return control_.interrupted() ? Ending::kInterrupted : Ending::kTimeLimit;
  if (!outcome) return Ending::kWorkLimit;
  if (outcome->warm) {
    warm_ = outcome->warm;
    warm_->first_row = root_.first_row;
  }
  return outcome->gave_up ? Ending::kGaveUp : Ending::kFinished;
}

void ChargedBound::keep_proposal(const Labels& labels) {
  Labels rows = pick(labels, root_.group_of);
  if (std::ranges::count(proposals, rows) > 0) return;
  if (std::ssize(proposals) == kMostProposals) proposals.erase(proposals.begin());
  proposals.push_back(std::move(rows));
}

}  // namespace mssc::stability
