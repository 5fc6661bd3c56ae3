#include "stability/comparison.h"

#include <numeric>
#include <queue>

namespace mssc::stability {
namespace {

struct Cell {
  int column;
  double weight;
};

// The Hungarian method on a sparse square table: each row in turn takes a shortest augmenting path. Column
// k + r stands for no match of row r.
class Matching {
 public:
  explicit Matching(const std::vector<std::vector<Cell>>& table)
      : table_(table),
        k_(static_cast<int>(table.size())),
        held_(k_),
        owner_(2 * k_, -1),
        prices_(2 * k_),
        paths_(2 * k_) {
    for (int row = 0; row < k_; ++row) augment(row);
  }

  // A permutation: the rows without a match share out the columns that are left.
  Labels columns() const {
    Labels found;
    int spare = 0;
    for (const Cell& cell : held_) {
      while (cell.column >= k_ && owner_[spare] >= 0) ++spare;
      found.push_back(cell.column < k_ ? cell.column : spare++);
    }
    return found;
  }

 private:
  struct Path {
    double length = kInfinity;
    int row = -1;       // from which it enters its column
    double weight = 0;  // of that cell
    bool settled = false;
  };

  void augment(int start) {
    std::priority_queue<std::pair<double, int>> queue;  // by negated length
    std::vector<int> reached;
    const auto extend = [&](int row, double base, Cell cell) {
      Path& path = paths_[cell.column];
      const double length = base - cell.weight + prices_[cell.column];
      if (path.settled || !(length < path.length)) return;
      if (path.row < 0) reached.push_back(cell.column);
      path = {length, row, cell.weight};
      queue.emplace(-length, cell.column);
    };
    int column = -1;
    for (int row = start; row >= 0; row = owner_[column]) {
      const double base = column < 0 ? 0 : paths_[column].length + held_[row].weight - prices_[column];
      for (Cell cell : table_[row]) extend(row, base, cell);
      extend(row, base, {k_ + row, 0});
      while (paths_[queue.top().second].settled) queue.pop();
      column = queue.top().second;
      paths_[column].settled = true;
    }
    const double shortest = paths_[column].length;
    for (int row = -1; row != start;) {
      row = owner_[column] = paths_[column].row;
      column = std::exchange(held_[row], {column, paths_[column].weight}).column;
    }
    for (int each : reached) {
      const Path path = std::exchange(paths_[each], {});
      if (path.settled) prices_[each] += shortest - path.length;
    }
  }

  const std::vector<std::vector<Cell>>& table_;
  int k_;
  std::vector<Cell> held_;  // by each row
  Labels owner_;            // of each column
  std::vector<double> prices_;
  std::vector<Path> paths_;
};

}  // namespace

Reference::Reference(Labels labels, const std::vector<double>& weights, int k)
    : labels_(std::move(labels)), weights_(weights), members_(k) {
  for (int i = 0; i < std::ssize(labels_); ++i)
    if (labels_[i] < k) members_[labels_[i]].push_back(i);
}

Comparison Reference::compare(const Labels& other) const {
  const int k = static_cast<int>(members_.size());
  std::vector<double> totals(k + 1), shared(k + 1);
  for (std::size_t i = 0; i < other.size(); ++i) totals[other[i]] += weights_[i];
  Comparison result;
  std::vector<std::vector<Cell>> table(k);
  for (int a = 0; a < k; ++a) {
    double total = 0;
    for (int i : members_[a]) {
      if (other[i] < k && shared[other[i]] == 0) table[a].push_back({other[i], 0});
      shared[other[i]] += weights_[i];
      total += weights_[i];
    }
    for (auto& [b, weight] : table[a]) {
      weight = std::exchange(shared[b], 0);
      result.overlap += weight / total * (weight / totals[b]);
    }
  }
  result.match = Matching(table).columns();
  result.match.push_back(k);
  for (std::size_t i = 0; i < other.size(); ++i)
    if (other[i] != result.match[labels_[i]]) result.moved += weights_[i];
  return result;
}

}  // namespace mssc::stability
