#include "bounds/node.h"

#include "heuristic/assignment.h"

namespace mssc {

double NodeTask::goal() const {
  const double needed = total() * (1 - kGapShare * gap) / (1 - node.relative_error) - node.constant;
  if (needed <= 0) return needed;
  const double root_needed = std::sqrt(needed) + node.displacement;
  return std::min(root_needed * root_needed, upper() - 0.5 * std::max(kFinestGap, 0.1 * gap) * total());
}

void NodeTask::prove(double bound, Evidence evidence) {
  if (!(bound > proven)) return;
  proven = bound;
  if (publish) publish(node.lift(bound), std::move(evidence));
}

Labels NodeTask::incumbent_labels() const {
  Labels labels(problem().points.n);
  for (std::size_t g = 0; g < labels.size(); ++g)
    labels[g] = incumbent.best()->labels[root.group_of[node.first_row[g]]];
  return labels;
}

bool NodeTask::holds_incumbent() const {
  const Labels labels = incumbent_labels();
  for (std::size_t g = 0; g < root.first_row.size(); ++g)
    if (labels[node.group_of[root.first_row[g]]] != incumbent.best()->labels[g]) return false;
  return problem().allows(labels);
}

void NodeTask::propose(Labels labels) {
  const Problem& here = problem();
  // COP-k-means keeps the search inside this node, away from the incumbent that it already knows.
  if (here.within(kCannotLinks) && !here.allows(labels))
    assign_greedily(here, evaluate(here.points, labels, here.k).centers, labels);
  overhear(labels);
  incumbent.propose(labels_at_root(labels));
}

Labels NodeTask::labels_at_root(const Labels& labels) const {
  Labels at_root(root.first_row.size());
  for (std::size_t g = 0; g < at_root.size(); ++g) at_root[g] = labels[node.group_of[root.first_row[g]]];
  return at_root;
}

Labels NodeTask::inherited_groups() const {
  Labels groups;
  for (int row : warm->first_row) groups.push_back(node.group_of[row]);
  return groups;
}

}  // namespace mssc
