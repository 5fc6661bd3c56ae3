#include "search/tree.h"

namespace mssc {
namespace {

int sibling(int node) { return node % 2 ? node + 1 : node - 1; }

}  // namespace

Tree::Tree(std::vector<Branch> branches, std::vector<double> bounds)
    : branches_(std::move(branches)), bounds_(std::move(bounds)) {
  std::vector<bool> inner(bounds_.size());
  for (std::size_t node = 1; node < bounds_.size(); ++node) {
    const int parent = branches_[(node - 1) / 2].node;
    inner[parent] = true;
    bounds_[node] = std::max(bounds_[node], bounds_[parent]);
  }
  for (int node = 0; node < static_cast<int>(bounds_.size()); ++node)
    if (!inner[node]) open_.emplace(bounds_[node], node);
}

double Tree::lower_bound() const {
  return open_.empty() ? closed_bound_ : std::min(closed_bound_, open_.begin()->first);
}

int Tree::add_decisions(int node, Constraints& constraints) const {
  int depth = 0;
  for (; node > 0; ++depth) {
    const Branch& branch = branches_[(node - 1) / 2];
    (node % 2 ? constraints.must_link : constraints.cannot_link).push_back(branch.rows);
    node = branch.node;
  }
  return depth;
}

std::vector<int> Tree::best_open(int count, double cutoff) {
  while (!open_.empty() && open_.rbegin()->first >= cutoff) close(open_.rbegin()->second);
  std::vector<int> nodes;
  for (auto entry = open_.begin(); entry != open_.end() && count-- > 0; ++entry)
    nodes.push_back(entry->second);
  return nodes;
}

void Tree::raise(int node, double bound) {
  open_.erase({bounds_[node], node});
  open_.emplace(bounds_[node] = bound, node);
}

void Tree::close(int node) {
  closed_bound_ = std::min(closed_bound_, bounds_[node]);
  open_.erase({bounds_[node], node});
  forget_warm_start(node);
}

void Tree::split(int node, Pair rows, const std::shared_ptr<const WarmStart>& warm) {
  const double bound = bounds_[node];
  open_.erase({bound, node});
  forget_warm_start(node);
  branches_.push_back({node, rows});
  for (int side = 0; side < 2; ++side) {
    const int child = static_cast<int>(bounds_.size());
    bounds_.push_back(bound);
    open_.emplace(bound, child);
    if (warm) warm_[child] = warm;
  }
  if (warm) warm_bytes_ += warm->bytes();
}

std::shared_ptr<const WarmStart> Tree::warm_start(int node) const {
  const auto entry = warm_.find(node);
  return entry == warm_.end() ? nullptr : entry->second;
}

void Tree::forget_warm_start(int node) {
  const auto entry = warm_.find(node);
  if (entry == warm_.end()) return;
  if (!warm_.contains(sibling(node))) warm_bytes_ -= entry->second->bytes();
  warm_.erase(entry);
}

void Tree::trim_warm_starts(double bytes) {
  for (auto entry = open_.rbegin(); entry != open_.rend() && warm_bytes_ > bytes; ++entry)
    forget_warm_start(entry->second);
}

}  // namespace mssc
