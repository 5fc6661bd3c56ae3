#include "search/cluster.h"

#include <algorithm>

namespace mssc {
namespace {

constexpr double kShortestJob = 0.5;  // seconds; easy leaves go out together, or messages would take longer
constexpr double kLongestJob = 60;    // only a job that has ended shares its incumbent and is saved
constexpr double kGrace = 0.3;        // for jobs to hand in their work after a stop

struct Sent {
  Cutting cutting;
  std::int64_t budget;  // nodes
  double time;
};

// Recalls the running jobs, and takes the reports that come in time.
template <class Running, class Collect>
void wind_down(Cluster& cluster, const Running& running, const Collect& collect) {
  for (const auto& [ticket, sent] : running) cluster.recall(ticket);
  for (const Control grace(kGrace); !running.empty() && !grace.stopped() && cluster.slots();) collect();
}

}  // namespace

std::vector<int> run_on(Cluster& cluster, const std::function<Job(int)>& make, std::vector<Report>& reports,
                        const Control& control) {
  std::map<int, bool> running;
  const auto collect = [&] {
    for (auto& [ticket, report] : cluster.finished())
      if (running.erase(ticket)) reports[ticket] = std::move(report);
  };
  int next = 0;
  for (int slots; !control.stopped() && (slots = cluster.slots()); collect()) {
    for (; next < std::ssize(reports) && std::ssize(running) < slots; running[next++] = true)
      cluster.submit(next, make(next));
    if (running.empty()) break;
  }
  wind_down(cluster, running, collect);
  std::vector<int> left;
  for (int i = 0; i < std::ssize(reports); ++i)
    if (i >= next || running.contains(i)) left.push_back(i);
  return left;
}

bool search_on(Cluster& cluster, Tree& tree, const std::function<Job()>& make,
               const std::function<void(const Labels&)>& offer, const Control& control) {
  std::map<int, Sent> running;  // the oldest first
  double nodes_per_second = tree.progress().nodes / control.seconds(), nodes_per_leaf = kFewNodes;
  bool all_well = true;
  const auto collect = [&] {
    for (const auto& [ticket, report] : cluster.finished()) {
      const Sent sent = std::move(running.extract(ticket).mapped());
      const bool failed = report.ending == Ending::kMemoryLimit || report.ending == Ending::kGaveUp;
      all_well &= !failed;
      offer(report.labels);
      tree.count(report.progress.nodes, report.progress.work);
      tree.graft(sent.cutting, report.proof, !failed && report.ending != Ending::kFinished);
      const double nodes = static_cast<double>(report.progress.nodes);
      nodes_per_second = (nodes_per_second + nodes / (control.seconds() - sent.time)) / 2;
      nodes_per_leaf = std::max(1.0, (nodes_per_leaf + nodes / sent.cutting.proof.claims.size()) / 2);
    }
  };
  // A leaf that comes back starts cold, so budgets are as large as balance allows: one slot's share of the
  // work in sight, in a time that gives each leaf a turn. They count nodes, so that none is left half done.
  const auto send = [&](int ticket, int slots) {
    const double share = 1.0 * tree.best_open(INT32_MAX).size() / slots;
    if (share == 0) return false;
    Job job = make();
    std::int64_t unassigned = job.settings.node_limit;
    for (const auto& [other, sent] : running) unassigned -= sent.budget;
    if (unassigned <= 0) return false;
    const int count = std::max<int>(1, std::min(kShortestJob * nodes_per_second / nodes_per_leaf, share / 2));
    const double seconds = std::min(kLongestJob, control.time_left() * count / (share + 1));
    const double wanted = share > 1 ? std::min(share * nodes_per_leaf, seconds * nodes_per_second) : 0;
    job.settings.node_limit = std::min(std::max<std::int64_t>(wanted, kFewNodes * count),
                                       1 + (unassigned - 1) / (slots - std::ssize(running)));
    running[ticket] = {tree.hand_out(count), job.settings.node_limit, control.seconds()};
    job.proof.branches = running[ticket].cutting.proof.branches;
    job.proof.claims = running[ticket].cutting.proof.claims;
    cluster.submit(ticket, std::move(job));
    return true;
  };
  for (int ticket = 0, slots; !control.stopped() && (slots = cluster.slots()); collect()) {
    while (std::ssize(running) < slots && send(ticket, slots)) ++ticket;
    if (running.empty()) break;
    // Idle workers get the open leaves of the oldest job, once that has had time to make some.
    const double age = control.seconds() - running.begin()->second.time;
    if (std::ssize(running) < slots && tree.best_open(1).empty() &&
        age > std::max(4 * kShortestJob, 2 * kFewNodes / nodes_per_second))
      cluster.recall(running.begin()->first);
  }
  wind_down(cluster, running, collect);
  for (const auto& [ticket, sent] : running) tree.graft(sent.cutting, {}, true);
  return all_well;
}

}  // namespace mssc
