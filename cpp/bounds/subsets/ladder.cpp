// Two things keep the subsets' sum below the optimum: each is solved only to some gap, and each has cheaper
// centers of its own (it overfits). Each rung of the ladder works on the larger loss.
#include <deque>

#include "bounds/bound.h"
#include "bounds/subsets/deal.h"
#include "bounds/subsets/safe_bound.h"
#include "bounds/subsets/tuning.h"

namespace mssc::subsets {
namespace {

class Ladder : public Attempt {
 public:
  Ladder(NodeTask& task, const Settings& settings)
      : task_(task), settings_(settings), n_(task.problem().points.n) {
    const int k = task.problem().k;
    largest_ = std::min(n_, std::max(kMostPoints, 4 * k));
    while (largest_ > 0 && bytes_for(largest_) > settings.memory_limit) --largest_;
    size_ = std::min(kPointsPerCluster * k, std::max(largest_ / 4, 2 * k));
    std::vector<int> left(n_, kWholeShare);
    for (const auto& part : task.parts) {
      for (std::size_t place = 0; place < part->shares.size(); ++place)
        left[part->points[place]] -= part->shares[place];
      if (!part->shares.empty()) done_.push_back(part);
    }
    if (largest_ > 2 * k) deal_out(left);
  }

  std::optional<Outcome> advance() override {
    if (task_.closed() || task_.control.stopped()) return Outcome{};
    if (dealt_.empty() && old_.empty() && !start_rung()) return Outcome{.gave_up = true};
    if (dealt_.empty()) deal_again();
    solve_some();
    Parts parts = done_;
    for (const auto& list : {replaced_, Parts(old_.begin(), old_.end())})
      parts.insert(parts.end(), list.begin(), list.end());
    const double bound = safe_bound(n_, parts);
    task_.prove(bound, {"subsets", {}, std::move(parts)});
    return {};
  }

 private:
  void deal_out(const std::vector<int>& shares) {
    Part stock = {};
    for (int i = 0; i < n_; ++i) {
      if (shares[i] == 0) continue;
      stock.points.push_back(i);
      stock.shares.push_back(shares[i]);
    }
    dealt_ = deal(task_, stock, 1 + (static_cast<int>(stock.points.size()) - 1) / size_);
    std::erase_if(dealt_, [&](const Part& part) { return std::ssize(part.points) <= task_.problem().k; });
  }

  // False if no rung promises enough.
  bool start_rung() {
    const double shortfall = task_.upper() - task_.proven,
                 overfit = 1 - std::exchange(optima_, 0) / task_.upper();
    const bool worn_out = grown_ && shortfall > (1 - kNegligible) * shortfall_;
    const bool can_tighten = gap_ > std::max(task_.gap / 2, kNegligible * overfit);
    grown_ = size_ < largest_ && !(can_tighten && gap_ > overfit);
    if (done_.empty() || worn_out || !(grown_ || can_tighten)) return false;
    if (grown_) size_ = std::min(2 * size_, largest_);
    gap_ = std::max(task_.gap / 2, std::min(gap_, std::max(grown_ ? overfit / 2 : 0, gap_ / kTighten)));
    shortfall_ = shortfall;
    old_.assign(done_.begin(), done_.end());
    done_.clear();
    return true;
  }

  // Pools some subsets of the rung before. They stand until all that are dealt from them are solved.
  void deal_again() {
    std::vector<int> shares(n_);
    for (std::size_t count = 0; !old_.empty() && count < std::size_t{kDealtTogether} * size_;
         old_.pop_front()) {
      const Part& part = *replaced_.emplace_back(old_.front());
      for (std::size_t place = 0; place < part.points.size(); ++place)
        shares[part.points[place]] += part.shares[place];
      count += part.points.size();
    }
    deal_out(shares);
  }

  void solve_some() {
    const int fitting =
        static_cast<int>(std::min<double>(2 * kDealtTogether, settings_.memory_limit / bytes_for(size_)));
    const int count = std::min<int>(std::max(1, fitting), dealt_.size());
    const std::vector<Report> reports = task_.run_jobs(count, [&](int j) {
      const Part& part = dealt_.end()[-1 - j];
      Job job{model_of(task_.problem(), part), settings_, {{}}};
      for (int i : part.points) job.starts[0].push_back(task_.incumbent.best()->labels[i]);
      job.settings = {
          gap_, task_.control.time_left(), 1, settings_.memory_limit, "auto", "subset", 1, settings_.seed};
      return job;
    });
    for (const Report& report : reports) {
      dealt_.back().proof = report.proof;
      dealt_.back().bound = report.progress.lower_bound;
      optima_ += report.progress.objective;
      solved_.push_back(std::make_shared<const Part>(std::move(dealt_.back())));
      dealt_.pop_back();
    }
    if (!dealt_.empty() && !replaced_.empty()) return;
    const Parts& better = safe_bound(n_, solved_) > safe_bound(n_, replaced_) ? solved_ : replaced_;
    done_.insert(done_.end(), better.begin(), better.end());
    solved_.clear();
    replaced_.clear();
  }

  NodeTask& task_;
  const Settings& settings_;
  int n_, size_, largest_;  // points: in all, in a subset of this rung, and at most
  double gap_ = kFirstGap;
  double optima_ = 0, shortfall_ = 0;  // the subsets' best costs on this rung; what was missing at its start
  bool grown_ = false;                 // whether this rung has larger subsets than the one before
  std::deque<std::shared_ptr<const Part>> old_;  // of the rung before
  Parts replaced_, solved_, done_;
  std::vector<Part> dealt_;
};

}  // namespace
}  // namespace mssc::subsets

const mssc::Bound mssc::kSubsetBound{
    .name = "subsets",
    .stage = Stage::kLastResort,
    .supports = kCannotLinks,
    .worth = [](const Survey& survey, bool) { return survey.settings.scope == "whole" ? kInfinity : 0; },
    .prepare = [](const Survey& survey) -> Attempter {
      return [&settings = survey.settings](NodeTask& task) {
        return std::make_unique<subsets::Ladder>(task, settings);
      };
    }};
