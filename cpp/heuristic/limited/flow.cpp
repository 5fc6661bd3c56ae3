#include "heuristic/limited/flow.h"

#include <algorithm>

#include "heuristic/limited/tuning.h"

namespace mssc::limited {

void Flow::Arc::add(Transfer transfer) {
  if (transfer.cost > ceiling) return waiting.push_back(transfer);
  heap.push_back(transfer);
  std::push_heap(heap.begin(), heap.end());
}

// For an empty heap. The second least of a sample lets in about an eighth of those that wait.
void Flow::Arc::raise_ceiling() {
  constexpr std::size_t kSample = 16;
  double least = kInfinity;
  ceiling = kInfinity;
  for (std::size_t j = 0; j < kSample && waiting.size() > 2 * kSample; ++j) {
    const double cost = waiting[j * waiting.size() / kSample].cost;
    ceiling = lesser(ceiling, greater(least, cost));
    least = lesser(least, cost);
  }
  std::size_t kept = 0;
  for (const Transfer transfer : waiting) {
    if (transfer.cost > ceiling) {
      waiting[kept++] = transfer;
    } else {
      heap.push_back(transfer);
    }
  }
  waiting.resize(kept);
  std::make_heap(heap.begin(), heap.end());
}

// Lists the ways out of an option that has just come to hold something.
void Flow::open(int option) {
  const std::vector<Option>& options = border_->options;
  const int p = options[option].owner;
  Vertex& tail = vertices_[targets_[option]];
  for (int o = border_->first[p]; o < border_->first[p + 1]; ++o) {
    if (o == option || options[o].cost == kInfinity) continue;
    const int head = targets_[o];
    int& arc = tail.hints[head % tail.hints.size()];
    if (arc >= std::ssize(tail.arcs) || tail.arcs[arc].head != head) {
      arc = static_cast<int>(std::ranges::find(tail.arcs, head, &Arc::head) - tail.arcs.begin());
      if (arc == std::ssize(tail.arcs)) tail.arcs.push_back({head});
    }
    tail.arcs[arc].add({(options[o].cost - options[option].cost) / supplies_[p], option, o});
  }
}

// Everything takes its cheapest way at the given prices, which leaves some nodes with too much or too little.
void Flow::start() {
  const int root = static_cast<int>(nodes_.size()) - 1;
  vertices_.resize(nodes_.size());
  double total = 0;
  for (int v = 0; v <= root; ++v) {
    Vertex& vertex = vertices_[v];
    std::erase_if(vertex.arcs, [](const Arc& arc) { return arc.heap.empty() && arc.waiting.empty(); });
    for (Arc& arc : vertex.arcs) {
      arc.heap.clear();
      arc.waiting.clear();
      arc.ceiling = -kInfinity;
    }
    vertex.children.clear();
    vertex.settled = false;
    vertex.distance = kInfinity;
    vertex.excess = nodes_[v].fixed;
    total += nodes_[v].fixed;
  }
  held_.assign(border_->options.size(), 0);
  for (int p = 0; p < border_->size(); ++p) {
    const auto value = [&](int o) {
      return border_->options[o].cost + supplies_[p] * nodes_[targets_[o]].price;
    };
    int& best = border_->chosen[p];
    double least = value(best);
    for (int o = border_->first[p]; o < border_->first[p + 1]; ++o) {
      best = value(o) < least ? o : best;
      least = lesser(value(o), least);
    }
    if (supplies_[p] == 0) continue;
    held_[best] = supplies_[p];
    vertices_[targets_[best]].excess += supplies_[p];
    total += supplies_[p];
    open(best);
  }
  for (int v = 0; v < root; ++v) {
    const auto& [parent, range, price, fixed] = nodes_[v];
    Vertex& vertex = vertices_[v];
    const double premium = price - nodes_[parent].price;
    vertex.passed = premium > 0   ? range.high
                    : premium < 0 ? range.low
                                  : median(range.low, vertex.excess, range.high);
    vertex.excess -= vertex.passed;
    vertices_[parent].excess += vertex.passed;
    vertices_[parent].children.push_back(v);
  }
  vertices_[root].excess -= total;
  work_ += work::kOption * std::ssize(held_) + work::kNode * root;
}

// Dijkstra's search for the nearest node that lacks something, or -1. The prices then make the path free.
int Flow::search(int source) {
  for (int v : reached_) {
    vertices_[v].distance = kInfinity;
    vertices_[v].settled = false;
  }
  reached_.assign(1, source);
  queue_.assign(1, {0, source});
  vertices_[source].distance = 0;
  int sink = -1;
  while (!queue_.empty() && sink < 0) {
    std::ranges::pop_heap(queue_, std::greater());
    const int v = queue_.back().second;
    queue_.pop_back();
    Vertex& tail = vertices_[v];
    if (std::exchange(tail.settled, true)) continue;
    if (tail.excess < 0) {
      sink = v;
      break;
    }
    const auto reach = [&](int u, double cost, Arc* by) {
      Vertex& head = vertices_[u];
      const double distance = tail.distance + positive(cost + (nodes_[u].price - nodes_[v].price));
      if (!(distance < head.distance)) return;
      if (head.distance == kInfinity) reached_.push_back(u);
      head.distance = distance;
      head.before = v;
      head.by = by;
      if (head.excess < 0 && distance == tail.distance) sink = u;
      queue_.emplace_back(distance, u);
      std::ranges::push_heap(queue_, std::greater());
    };
    if (nodes_[v].parent >= 0 && tail.passed < nodes_[v].range.high) reach(nodes_[v].parent, 0, nullptr);
    for (int child : tail.children)
      if (vertices_[child].passed > nodes_[child].range.low) reach(child, 0, nullptr);
    for (Arc& arc : tail.arcs) {
      while (arc.heap.empty() ? !arc.waiting.empty() : held_[arc.heap[0].from] == 0) {
        if (arc.heap.empty()) {
          arc.raise_ceiling();
        } else {
          std::pop_heap(arc.heap.begin(), arc.heap.end());
          arc.heap.pop_back();
        }
      }
      if (!arc.heap.empty()) reach(arc.head, arc.heap[0].cost, &arc);
    }
    work_ += work::kNode + work::kArc * (std::ssize(tail.arcs) + std::ssize(tail.children));
  }
  if (sink < 0) return sink;
  const double length = vertices_[sink].distance;
  for (int v : reached_) nodes_[v].price += positive(length - vertices_[v].distance);
  return sink;
}

void Flow::augment(int source, int sink) {
  double amount = std::min(vertices_[source].excess, -vertices_[sink].excess);
  for (int v = sink; v != source; v = vertices_[v].before) {
    const int u = vertices_[v].before;
    const Arc* by = vertices_[v].by;
    amount = std::min(amount, by                      ? held_[by->heap[0].from]
                              : nodes_[u].parent == v ? nodes_[u].range.high - vertices_[u].passed
                                                      : vertices_[v].passed - nodes_[v].range.low);
  }
  // From the sink backwards, since `open` changes only the arcs out of a node that has been dealt with.
  for (int v = sink; v != source; v = vertices_[v].before) {
    const int u = vertices_[v].before;
    if (const Arc* by = vertices_[v].by) {
      const Transfer transfer = by->heap[0];
      held_[transfer.from] -= amount;
      held_[transfer.to] += amount;
      if (held_[transfer.to] == amount) open(transfer.to);
      work_ += work::kPush;
    } else if (nodes_[u].parent == v) {
      vertices_[u].passed += amount;
    } else {
      vertices_[v].passed -= amount;
    }
  }
  vertices_[source].excess -= amount;
  vertices_[sink].excess += amount;
}

bool Flow::solve(Border& border, std::span<const double> supplies, std::span<const int> targets,
                 std::vector<Node>& nodes, const Control& control, Effort& effort) {
  border_ = &border;
  supplies_ = supplies;
  targets_ = targets;
  nodes_ = nodes;
  nodes_.push_back({-1, {0, 0}, 0, 0});
  reached_.clear();
  start();
  std::vector<int> sources;
  for (int v = 0; v < std::ssize(nodes_); ++v)
    if (vertices_[v].excess > 0) sources.push_back(v);
  bool solved = true, stopped = false;
  // Paths that tie can pass a crumb of a finely divided load around for ever.
  const std::size_t most_paths = tuning::kPathsPerOption * (held_.size() + nodes_.size());
  // The sources take turns, which keeps the paths short.
  for (std::size_t paths = 0; !sources.empty();)
    std::erase_if(sources, [&](int source) {
      if (++paths % 256 == 0) stopped = paths > most_paths || control.stopped();
      const int sink = stopped ? -1 : search(source);
      if (sink >= 0) augment(source, sink);
      solved &= sink >= 0;
      return sink < 0 || vertices_[source].excess == 0;
    });
  for (int o = 0; o < std::ssize(held_); ++o)
    if (int& best = border.chosen[border.options[o].owner]; held_[o] > held_[best]) best = o;
  for (std::size_t v = 0; v < nodes.size(); ++v) nodes[v].price = nodes_[v].price - nodes_.back().price;
  effort.work += std::exchange(work_, 0);
  return solved;
}

bool Flow::solve(Border& border, const Partition& partition, Prices& prices, const Control& control,
                 Effort& effort, double room) {
  const Bins& bins = *partition.bins;
  std::vector<Node> nodes;
  for (int bin = 0; bin < bins.count; ++bin) {
    const auto [low, high] = bins.range(bin, 0);
    const double free = std::floor(std::min(room, (high - low) / 2));
    nodes.push_back({bins.count, {low + free, high - free}, prices[bin], partition.sums[bin]});
  }
  std::vector<double> supplies(border.size());
  for (int p = 0; p < border.size(); ++p) {
    supplies[p] = *bins.load(border.points[p]);
    nodes[partition.labels[border.points[p]]].fixed -= supplies[p];
  }
  std::vector<int> targets(border.options.size());
  std::ranges::transform(border.options, targets.begin(), &Option::bin);
  const bool solved = solve(border, supplies, targets, nodes, control, effort);
  // A bin strictly within its range has the root's price, but for rounding.
  for (int bin = 0; bin < bins.count; ++bin) {
    const double end = nodes[bin].price > 0 ? nodes[bin].range.high : nodes[bin].range.low;
    prices[bin] = vertices_[bin].passed == end ? nodes[bin].price : 0;
  }
  return solved;
}

}  // namespace mssc::limited
