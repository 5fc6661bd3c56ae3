#include "search/tree.h"

#include <algorithm>
#include <stdexcept>

namespace mssc {

Tree::Tree(const Reduction& root, double gap, const Control& clock)
    : root_(root), gap_(gap), clock_(clock), nodes_(1), open_{{0, 0}} {}

double Tree::bound(int node) const {
  double most = nodes_[0].proven;
  for (; node > 0; node = parent(node)) most = std::max(most, nodes_[node].proven);
  return most;
}

void Tree::adopt(std::shared_ptr<const Clustering> found, double objective) {
  const std::lock_guard lock(mutex_);
  if (!(objective < progress_.objective)) return;
  if (!root_.problem.allows(found->labels)) throw std::logic_error("a bug in mssc broke a constraint");
  best_ = std::move(found);
  witness_.emplace(Witness{root_.problem, best_->labels, root_.group_of});
  progress_.objective = objective;
  check_and_record();
}

void Tree::prove(Claim claim) {
  const std::lock_guard lock(mutex_);
  const double before = bound(claim.node);
  if (!(claim.bound > before)) return;
  if (open_.erase({before, claim.node})) open_.emplace(claim.bound, claim.node);
  const std::string& kind = claim.evidence->kind;
  if (kind != "constant" && kind != "clique" && root_.problem.k > 1) progress_.method = kind;
  nodes_[claim.node].claimed = nodes_[claim.node].proven = claim.bound;
  nodes_[claim.node].evidence = std::move(claim.evidence);
  for (int node = claim.node; node > 0; node = parent(node)) {
    Node& above = nodes_[parent(node)];
    const double below = std::min(nodes_[above.first_child].proven, nodes_[above.first_child + 1].proven);
    if (below < above.claimed) break;
    above.proven = below;
    above.evidence.reset();
  }
  check_and_record();
}

// A wrong bound looks like a fast solver, so the leaf that holds the incumbent is watched.
void Tree::check_and_record() {
  progress_.lower_bound = nodes_[0].proven;
  progress_.open_nodes = static_cast<int>(open_.size()) + handed_out_;
  if (best_->labels.empty()) return;
  int leaf = 0;
  while (const int first = nodes_[leaf].first_child) {
    const auto answer = [&](const auto& question) { return question.answer(*witness_); };
    leaf = std::visit(answer, branches_[first / 2].question) ? first : first + 1;
  }
  const double error = rounding(4.0 * (root_.group_of.size() + root_.problem.points.d + 8));
  if (bound(leaf) > progress_.objective * (1 + error))
    throw std::logic_error("a lower bound exceeds the cost of a known clustering: this is a bug in mssc");
  // What is left above the objective is the objective's own rounding.
  progress_.lower_bound = std::min(progress_.lower_bound, progress_.objective);

  const std::size_t size = history_.size();
  if (size > 0 && history_.back()[1] == progress_.objective && history_.back()[2] == progress_.lower_bound)
    return;
  // In a long search, rows thin out to one for each percent of the time.
  if (size > 200 && history_[size - 2][0] > 0.99 * history_.back()[0]) history_.pop_back();
  history_.push_back({clock_.seconds(), progress_.objective, progress_.lower_bound, 1.0 * progress_.nodes});
}

std::vector<int> Tree::best_open(int count) {
  const std::lock_guard lock(mutex_);
  while (!open_.empty() && open_.rbegin()->first >= cutoff()) close(open_.rbegin()->second);
  check_and_record();
  std::vector<int> leaves;
  for (auto entry = open_.begin(); entry != open_.end() && count-- > 0; ++entry)
    leaves.push_back(entry->second);
  return leaves;
}

void Tree::close(int leaf) {
  const std::lock_guard lock(mutex_);
  open_.erase({bound(leaf), leaf});
  forget_warm_start(leaf);
}

int Tree::add_children(int leaf, Question question) {
  branches_.push_back({leaf, question});
  nodes_.resize(nodes_.size() + 2);
  return nodes_[leaf].first_child = static_cast<int>(nodes_.size()) - 2;
}

void Tree::split(int leaf, Question question, const std::shared_ptr<const WarmStart>& warm) {
  const std::lock_guard lock(mutex_);
  close(leaf);
  if (bound(leaf) >= cutoff()) return;
  const int first = add_children(leaf, question);
  for (int child : {first, first + 1}) {
    open_.emplace(bound(leaf), child);
    nodes_[child].warm = warm;
  }
  if (warm) warm_bytes_ += warm->bytes();
}

void Tree::postpone(int leaf, const std::shared_ptr<const WarmStart>& warm) {
  const std::lock_guard lock(mutex_);
  forget_warm_start(leaf);
  nodes_[leaf].warm = warm;
  warm_bytes_ += warm->bytes();
}

void Tree::count(std::int64_t nodes, double work) {
  const std::lock_guard lock(mutex_);
  progress_.nodes += nodes;
  progress_.work += work;
}

Cutting Tree::hand_out(int count) {
  const std::lock_guard lock(mutex_);
  const std::vector<int> leaves = best_open(count);
  std::set<int> on_paths;  // branches
  for (int leaf : leaves)
    for (int node = leaf; node > 0; node = parent(node)) on_paths.insert((node - 1) / 2);
  Cutting cutting{{}, {0}};
  const auto number = [&](int node) {
    return static_cast<int>(std::ranges::lower_bound(cutting.nodes, node) - cutting.nodes.begin());
  };
  for (int t : on_paths) {
    cutting.proof.branches.push_back({number(branches_[t].node), branches_[t].question});
    cutting.nodes.insert(cutting.nodes.end(), {2 * t + 1, 2 * t + 2});
  }
  for (int leaf : leaves) {
    cutting.proof.claims.push_back(
        {number(leaf), bound(leaf), std::make_shared<Evidence>(Evidence{"constant"})});
    close(leaf);
    ++handed_out_;
  }
  return cutting;
}

void Tree::graft(const Cutting& cutting, const Proof& grown, bool reopen) {
  const std::lock_guard lock(mutex_);
  std::vector<int> nodes = cutting.nodes, ends;
  for (const Claim& claim : cutting.proof.claims) ends.push_back(nodes[claim.node]);
  handed_out_ -= static_cast<int>(ends.size());
  for (std::size_t t = cutting.proof.branches.size(); t < grown.branches.size(); ++t) {
    const int first = add_children(nodes[grown.branches[t].node], grown.branches[t].question);
    for (auto* list : {&nodes, &ends}) list->insert(list->end(), {first, first + 1});
  }
  for (const auto& [node, claimed, evidence] : grown.claims) prove({nodes[node], claimed, evidence});
  for (int node : ends)
    if (reopen && !nodes_[node].first_child) open_.emplace(bound(node), node);
}

void Tree::restore(const Proof& proof, bool every_leaf) {
  const std::lock_guard lock(mutex_);
  graft(hand_out(1), proof, every_leaf);
  for (const Claim& claim : proof.claims)
    if (!every_leaf) open_.emplace(bound(claim.node), claim.node);
}

int Tree::add_decisions(int node, Constraints& constraints) const {
  const std::lock_guard lock(mutex_);
  int depth = 0;
  for (; node > 0; node = parent(node), ++depth)
    std::visit([&](const auto& question) { question.impose(node % 2, constraints); },
               branches_[(node - 1) / 2].question);
  return depth;
}

std::shared_ptr<const WarmStart> Tree::warm_start(int node) const {
  const std::lock_guard lock(mutex_);
  return nodes_[node].warm;
}

void Tree::forget_warm_start(int node) {
  const auto warm = std::exchange(nodes_[node].warm, nullptr);
  if (warm && warm != nodes_[node % 2 ? node + 1 : node - 1].warm) warm_bytes_ -= warm->bytes();
}

void Tree::trim_warm_starts(double bytes) {
  const std::lock_guard lock(mutex_);
  for (auto entry = open_.rbegin(); entry != open_.rend() && warm_bytes_ > bytes; ++entry)
    forget_warm_start(entry->second);
}

Parts Tree::root_parts() const {
  const std::lock_guard lock(mutex_);
  return nodes_[0].evidence ? nodes_[0].evidence->parts : Parts();
}

Proof Tree::proof() const {
  const std::lock_guard lock(mutex_);
  Proof proof{{}, branches_, {}};
  for (int node = 0; node < std::ssize(nodes_); ++node)
    if (nodes_[node].evidence) proof.claims.push_back({node, nodes_[node].claimed, nodes_[node].evidence});
  return proof;
}

std::size_t Tree::branch_count() const {
  const std::lock_guard lock(mutex_);
  return branches_.size();
}

}  // namespace mssc
