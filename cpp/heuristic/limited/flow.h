// The cheapest way to send the border's points into nodes of limited intake, by successive shortest paths
// between the nodes. It starts from their prices, so that few paths are needed if those are nearly right.
#pragma once

#include <array>

#include "heuristic/limited/border.h"

namespace mssc::limited {

// Nodes form a tree. Each passes what it gets on to its parent, which comes later, and the root takes it all.
struct Node {
  int parent;
  Range range;   // of what it passes on
  double price;  // for a unit that it gets. The root's is 0
  double fixed;  // what it gets from the points outside the border
};

class Flow {
 public:
  // Point p of the border sends supplies[p], a whole number, and option o leads to the node targets[o]. The
  // root is not listed, and has the next number. Sets the prices, and chooses for each point the option that
  // takes most of it. False if the options cannot meet the ranges, if it gives up, or after a stop.
  bool solve(Border& border, std::span<const double> supplies, std::span<const int> targets,
             std::vector<Node>& nodes, const Control& control, Effort& effort);

  // The same with the bins as nodes, for a problem that `is_flow`. Each range keeps `room` free at its ends.
  bool solve(Border& border, const Partition& partition, Prices& prices, const Control& control,
             Effort& effort, double room = 0);

 private:
  // A point's way from one of its options to another. It is void while the first holds nothing.
  struct Transfer {
    double cost;  // for a unit
    int from, to;
    bool operator<(const Transfer& other) const { return cost > other.cost; }
  };
  // Most of its transfers are never used, so only those up to a ceiling are kept in order.
  struct Arc {
    void add(Transfer transfer);
    void raise_ceiling();

    int head;
    double ceiling = -kInfinity;
    std::vector<Transfer> heap = {}, waiting = {};
  };
  struct Vertex {
    std::vector<Arc> arcs;
    std::vector<int> children;
    std::array<int, 32> hints;  // by the last bits of a head, the arc that last led to such a one
    double passed, excess;
    // Of the present search:
    double distance;
    int before;
    Arc* by;  // null for an edge of the tree
    bool settled;
  };

  void start();
  void open(int option);
  int search(int source);
  void augment(int source, int sink);

  Border* border_ = nullptr;
  std::span<const double> supplies_;
  std::span<const int> targets_;
  std::vector<Node> nodes_;
  std::vector<Vertex> vertices_;
  std::vector<double> held_;  // by option
  std::vector<int> reached_;
  std::vector<std::pair<double, int>> queue_;
  double work_ = 0;
};

}  // namespace mssc::limited
