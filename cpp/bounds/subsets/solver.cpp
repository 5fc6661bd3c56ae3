#include "bounds/subsets/solver.h"

#include "bounds/subsets/safe_bound.h"
#include "bounds/subsets/tuning.h"

namespace mssc::subsets {

Job Solver::job_for(const Subset& subset, bool wide, double gap, double work_limit) const {
  Job job{model_of(task_.problem(), subset.part), settings_, {subset.labels}};
  job.settings.scope = "subset";
  job.settings.method = wide ? kWideMethod : kNarrowMethod;
  // The prices swell the subset's cost, but not the whole's.
  job.settings.gap = gap / (1 + subset.part.price * task_.problem().outliers.count / task_.upper());
  job.settings.node_limit = wide ? kWideNodes : 1;
  job.settings.time_limit = task_.control.time_left();
  job.settings.work_limit = std::max(1.0, work_limit);
  job.settings.threads = 1;
  return job;
}

void Solver::probe(const Part& sample, double& target, double finest) {
  Subset subset{sample, {}};
  for (int i : sample.points) subset.labels.push_back(task_.incumbent.best()->labels[i]);
  const double rival = wide_ ? kLeapWork * rung_work_ : kRungWork * rung_work_;
  double limit = sample.points.size() * std::max(usual_work(task_.problem().k, target), rival);
  wide_ = false;
  if (std::ssize(sample.points) <= task_.problem().k) return;
  for (double gap = target;; gap = std::max(gap / kTighten, finest)) {
    const Progress end =
        task_.run_jobs(1, 1, [&](int) { return job_for(subset, true, gap, limit); })[0].progress;
    work_ += end.work;
    if (!(end.lower_bound >= (1 - gap) * end.objective)) return;
    if (!std::exchange(wide_, true)) limit = kLeapWork * end.work;
    target = gap;
    if (gap <= finest) return;
  }
}

Parts Solver::solve(Balanced table, double target) {
  const int count = static_cast<int>(table.subsets.size());
  if (count == 0) return {};
  double points = 0, largest = 0;
  for (const Subset& subset : table.subsets) {
    points += subset.labels.size();
    largest = std::max<double>(largest, subset.labels.size());
  }
  // A subset whose relaxation falls short would otherwise take far longer than the rest, for little.
  const double usual = points * std::max(usual_work(task_.problem().k, target), rung_work_);
  const double limit = std::min(task_.budget_left, kPatience * usual) / count;
  const double gap =
      std::max(target - table.overfit,
               kLeastGapShare * std::clamp(table.overfit, target, std::max(target, kFirstTarget)));
  const int at_once =
      std::clamp<double>(kMemoryShare * settings_.memory_limit / bytes_for(largest, task_.problem().points.d),
                         1, settings_.threads);
  std::vector<Report> reports =
      task_.run_jobs(count, at_once, [&](int s) { return job_for(table.subsets[s], wide_, gap, limit); });

  Parts solved;
  table_work_ = 0;
  for (int s = 0; s < count; ++s) {
    Part& part = table.subsets[s].part;
    part.proof = std::move(reports[s].proof);
    part.bound = reports[s].progress.lower_bound;
    solved.push_back(std::make_shared<const Part>(std::move(part)));
    work_ += reports[s].progress.work;
    table_work_ += reports[s].progress.work / points;
  }
  return solved;
}

}  // namespace mssc::subsets
