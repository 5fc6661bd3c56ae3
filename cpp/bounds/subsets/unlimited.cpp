#include "bounds/subsets/unlimited.h"

#include "bounds/subsets/tuning.h"

namespace mssc::subsets {
namespace {

Reduction relaxed(Reduction reduction) {
  reduction.problem.limits = {};
  return reduction;
}

class Unlimited : public Attempt {
 public:
  Unlimited(NodeTask& outer, const Survey& survey, const Attempter& begin)
      : outer_(outer),
        root_(relaxed(outer.root)),
        heuristic_(root_.problem, outer.control, outer.threads, kMemoryShare * survey.settings.memory_limit),
        incumbent_(&heuristic_, outer.incumbent.best(), Random(outer.random.next()), outer.threads),
        task_{root_,     root_, incumbent_,    outer.control,
              outer.gap, 0,     outer.threads, Random(outer.random.next())} {
    task_.publish = [this](double, Evidence evidence) { outer_.prove(task_.proven, std::move(evidence)); };
    task_.run_jobs = outer.run_jobs;
    task_.parts = outer.parts;
    incumbent_.propose(incumbent_.best()->labels);
    incumbent_.start();
    follow();
    attempt_ = begin(task_);
  }

  std::optional<Outcome> advance() override {
    if (outer_.closed()) return Outcome{};
    if (const double owed = kUnlimitedSearch * attempt_->work() - incumbent_.work(); owed > 0)
      incumbent_.keep_searching(owed);
    follow();
    std::optional<Outcome> outcome = attempt_->advance();
    if (outcome && !outer_.closed() && !outer_.control.stopped()) outcome->gave_up = true;
    return outcome;
  }

  void conclude() override { attempt_->conclude(); }
  bool is_gaining() const override { return attempt_->is_gaining(); }
  double work() const override { return attempt_->work() + incumbent_.work(); }

 private:
  // Limits that hardly bind leave the two problems nearly the same best clustering.
  void follow() {
    if (incumbent_.best()->cost < std::exchange(proposed_, incumbent_.best()->cost))
      outer_.propose(incumbent_.best()->labels);
    incumbent_.accept(*outer_.incumbent.best());
    const double price = 1 - task_.total() / outer_.total();
    task_.gap = std::max(outer_.gap - price, kUnlimitedGap * price);
    task_.budget_left = outer_.budget_left;
  }

  NodeTask& outer_;
  Reduction root_;
  Heuristic heuristic_;
  Incumbent incumbent_;
  NodeTask task_;
  std::unique_ptr<Attempt> attempt_;
  double proposed_ = kInfinity;
};

}  // namespace

std::unique_ptr<Attempt> without_limits(NodeTask& task, const Survey& survey, const Attempter& begin) {
  return std::make_unique<Unlimited>(task, survey, begin);
}

}  // namespace mssc::subsets
