// Work for other machines. The host only carries jobs and reports; what goes out, and when, is decided here.
#pragma once

#include "search/tree.h"

namespace mssc {

struct Cluster {
  virtual ~Cluster() = default;
  virtual int slots() = 0;  // jobs that can run at once; 0 for good once the cluster is lost, with its jobs
  virtual void submit(int ticket, Job job) = 0;
  virtual void recall(int ticket) = 0;                         // makes it report soon
  virtual std::vector<std::pair<int, Report>> finished() = 0;  // after waiting a moment for one
};

// Fills the reports of the jobs that end there, and returns the numbers of the others.
std::vector<int> run_on(Cluster& cluster, const std::function<Job(int)>& make, std::vector<Report>& reports,
                        const Control& control);

// Hands out the tree's open leaves and grafts them back, until none is left, a limit is met or the cluster
// is lost. `make` gives a job with what is left of the limits. False if a job gave up or ran out of memory.
bool search_on(Cluster& cluster, Tree& tree, const std::function<Job()>& make,
               const std::function<void(const Labels&)>& offer, const Control& control);

constexpr int kFewNodes = 7;  // solved at home before any job, and the least budget of a job

}  // namespace mssc
