#include "bounds/center/limited/region_tree.h"

#include <algorithm>
#include <deque>

#include "base/parallel.h"
#include "bounds/center/region_choice.h"

namespace mssc {
namespace {

// A node of the tree: the clusterings with certain numbers of centers in the regions on its path.
struct Case {
  double bound;
  std::shared_ptr<const Evidence> evidence;  // its own, or an ancestor's
  std::shared_ptr<CenterStart> solved = {};  // until it is split; null if it cannot be
  RegionSplit split = {};
  int depth = 0;
  bool running = false;
  int children = 0;  // the first of two; 0 for a leaf
};

// The ascent on one case, which has the node's problem but its own claim and incumbent.
struct Run {
  Run(const NodeTask& outer, int number, std::shared_ptr<CenterStart> from)
      : id(number),
        start(std::move(from)),
        incumbent(nullptr, outer.incumbent.best(), Random(0), 1),
        task{outer.node, outer.root,      incumbent,     outer.control,
             outer.gap,  outer.depth + 1, outer.threads, Random(outer.depth, number)} {
    start->first_row = outer.node.first_row;
    task.warm = start.get();
    task.publish = [this](double, Evidence found) { evidence = std::move(found); };
  }

  int id;
  std::shared_ptr<CenterStart> start;
  Incumbent incumbent;
  NodeTask task;
  std::unique_ptr<Attempt> attempt;
  std::optional<Outcome> outcome;
  std::optional<Evidence> evidence;
};

double bytes_of(const Evidence& evidence) {
  double sum = 0;
  for (const auto& [name, array] : evidence.arrays)
    sum += std::visit([](const auto& values) { return values.size() * sizeof(values[0]); }, array);
  return sum;
}

class RegionTree : public Attempt {
 public:
  RegionTree(NodeTask& task, Attempter ascend, const Settings& settings)
      : task_(task),
        ascend_(std::move(ascend)),
        root_(ascend_(task)),
        most_bytes_(std::min(kMostRegionBytes, kRegionMemoryShare * settings.memory_limit)),
        most_cases_(settings.node_limit) {}

  std::optional<Outcome> advance() override {
    if (root_) return advance_root();
    if (task_.control.stopped()) return finish({});
    start_runs();
    if (runs_.empty()) return finish(least_bound() >= task_.goal() ? Outcome{} : fallback_);
    advance_runs();
    if (work_ > next_report_) conclude();
    return {};
  }

  // The cases cover every clustering, so the least of their bounds holds.
  void conclude() override {
    if (cases_.size() < 2 || !(least_bound() > task_.proven)) return;
    Evidence all{"center", {{"counts", std::vector<int>()}, {"regions", std::vector<double>()}}};
    append(0, all);
    work_ += bytes_of(all);
    next_report_ = kReportGrowth * work_;
    task_.prove(least_bound(), std::move(all));
  }

  double work() const override { return work_ + (root_ ? root_->work() : 0); }

 private:
  Outcome finish(Outcome outcome) {
    conclude();
    return outcome;
  }

  std::optional<Outcome> advance_root() {
    std::optional<Outcome> outcome = root_->advance();
    if (!outcome || !outcome->warm || task_.closed()) return outcome;
    work_ += std::exchange(root_, nullptr)->work();
    fallback_ = *outcome;
    auto solved = std::static_pointer_cast<CenterStart>(outcome->warm);
    const double point_cost = task_.total() / task_.problem().points.n;
    if (solved->deficit < kLeastRegionDeficit * point_cost) return outcome;
    // The search's bound is the least of its leaves', so one of them must not take all the work.
    if (task_.depth > 0) most_work_ = kBelowRootWork * work_;
    root_box_ = solved->root;
    limit_ = std::max(task_.work_limit, kCaseWork * work_);
    cases_.push_back({-kInfinity, nullptr, std::move(solved)});
    return {};
  }

  double least_bound() const {
    double least = kInfinity;
    for (const Case& each : cases_)
      if (!each.children) least = std::min(least, each.bound);
    return least;
  }

  bool choose_split(Case& weakest) {
    if (bytes_ > most_bytes_)
      fallback_ = {.gave_up = true, .short_of_memory = most_bytes_ < kMostRegionBytes};
    if (bytes_ > most_bytes_ || work_ > most_work_ || !weakest.solved) return false;
    if (std::ssize(cases_) + 2 > most_cases_) return false;
    work_ += kRegionChoiceWork * weakest.solved->pool.size() + 10.0 * cases_.size();
    const double shortfall = std::max(weakest.solved->deficit, task_.allowance());
    const std::optional<RegionSplit> split = choose_region(*weakest.solved, shortfall, task_.upper());
    if (split) weakest.split = *split;
    return split.has_value();
  }

  // Splits the weakest cases. Their number grows with the tree, and not with the threads.
  void start_runs() {
    const std::size_t most =
        task_.problem().points.n > kFewRegionPoints ? 2 : std::min(2 + cases_.size() / 8, kMostRuns);
    while (runs_.size() + 2 <= most && !stuck_) {
      Case* weakest = nullptr;
      for (Case& each : cases_)
        if (!each.children && !each.running && (!weakest || each.bound < weakest->bound)) weakest = &each;
      if (!weakest || weakest->bound >= task_.goal()) return;
      stuck_ = !choose_split(*weakest);
      if (stuck_) return;
      const auto solved = std::move(weakest->solved);
      bytes_ -= solved->bytes();
      weakest->children = static_cast<int>(cases_.size());
      for (bool more : {false, true}) {
        const int id = static_cast<int>(cases_.size());
        const auto start = std::make_shared<CenterStart>(*solved);
        confine(weakest->split.child(more, task_.problem().k), start->regions, start->pool);
        runs_.push_back(std::make_unique<Run>(task_, id, start));
        cases_.push_back({.bound = weakest->bound,
                          .evidence = weakest->evidence,
                          .depth = weakest->depth + 1,
                          .running = true});
      }
    }
  }

  void advance_runs() {
    const int count = static_cast<int>(runs_.size());
    const int workers = task_.problem().points.n > kFewRegionPoints ? 1 : std::min(count, task_.threads);
    std::vector<double> spent(count);
    parallel_for(count, workers, [&](int i) {
      Run& run = *runs_[i];
      run.task.threads = workers > 1 ? 1 : task_.threads;
      run.task.work_limit = std::min(limit_, task_.budget_left);
      spent[i] = run.attempt ? -run.attempt->work() : 0;
      if (!run.attempt) run.attempt = ascend_(run.task);
      run.outcome = run.attempt->advance();
      spent[i] += run.attempt->work();
    });
    for (int i = 0; i < count; ++i) {
      work_ += spent[i];
      record(*runs_[i]);
    }
    std::erase_if(runs_, [](const auto& run) { return run->outcome.has_value(); });
  }

  void record(Run& run) {
    Case& own = cases_[run.id];
    if (run.evidence && run.task.proven > own.bound) {
      bytes_ += bytes_of(*run.evidence) - (own.evidence.use_count() == 1 ? bytes_of(*own.evidence) : 0);
      own.bound = run.task.proven;
      own.evidence = std::make_shared<Evidence>(std::move(*run.evidence));
    }
    own.running = !run.outcome;
    if (own.running || own.bound >= task_.goal()) return;
    own.solved = std::static_pointer_cast<CenterStart>(run.outcome->warm);

    if (!own.solved) return;
    bytes_ += own.solved->bytes();
    if (task_.incumbent.work() - first_heuristic_ < kRegionHeuristicShare * work_)
      task_.propose(std::move(own.solved->rounded));
    own.solved->rounded = {};
  }

  // Adds a subtree to the evidence, in preorder.
  void append(int id, Evidence& all) const {
    const Case& own = cases_[id];
    std::get<std::vector<int>>(all.arrays["counts"]).push_back(own.children ? own.split.most : kLeaf);
    if (own.children) {
      auto& regions = std::get<std::vector<double>>(all.arrays["regions"]);
      for (std::size_t t = 0; t < root_box_.low.size(); ++t)
        for (double face : {own.split.box.low[t], own.split.box.high[t]})
          regions.push_back(
              median(-1.0, (face - root_box_.low[t]) / (root_box_.high[t] - root_box_.low[t]), 2.0));
      append(own.children, all);
      append(own.children + 1, all);
      return;
    }
    for (const auto& [name, array] : own.evidence->arrays) {
      const auto [joined, is_first] = all.arrays.try_emplace(name, array);
      if (is_first || name == "basis" || name == "conflicts") continue;
      std::visit(
          [&, &more = array]<class Values>(Values& values) {
            values.insert(values.end(), std::get<Values>(more).begin(), std::get<Values>(more).end());
          },
          joined->second);
    }
    // An ancestor's evidence charges no rent for the later regions.
    const auto& rents = std::get<std::vector<double>>(own.evidence->arrays.at("rents"));
    auto& joined = std::get<std::vector<double>>(all.arrays["rents"]);
    joined.resize(joined.size() + own.depth - rents.size());
  }

  NodeTask& task_;
  Attempter ascend_;
  std::unique_ptr<Attempt> root_;  // until it ends
  double most_bytes_, most_work_ = kInfinity;
  std::int64_t most_cases_;
  Outcome fallback_;  // for when regions cannot close the node
  Corners root_box_;
  std::deque<Case> cases_;
  std::vector<std::unique_ptr<Run>> runs_;
  double work_ = 0, next_report_ = 0, bytes_ = 0;
  double limit_ = 0;  // of the work in one round of a case
  double first_heuristic_ = task_.incumbent.work();
  bool stuck_ = false;  // at a weakest case that cannot be split
};

}  // namespace

std::unique_ptr<Attempt> branch_on_regions(NodeTask& task, Attempter ascend, const Settings& settings) {
  return std::make_unique<RegionTree>(task, std::move(ascend), settings);
}

}  // namespace mssc
