// Ejection chains: a move breaks a limit or a cannot-link in some bin, the next move mends that, and so on.
// Chains are tried in the order of their cost with the prices, which is small only for the few that matter.
#pragma once

#include "heuristic/limited/border.h"

namespace mssc::limited {

class Chains {
 public:
  Chains(Partition& partition, Border& border, const Prices& prices, const Control& control, Effort& effort);

  // Moves the border's points until the partition is feasible. False if that fails, or after a stop.
  bool repair();

  // One round of chains that keep a feasible partition so, and lower its cost. Returns how many points moved.
  int improve();

 private:
  struct Candidate {
    Move move;
    double cost;  // with the prices, and as if it were the only move
  };
  // A chain is its last link.
  struct Link {
    int before, candidate, length;
    double cost;
    bool complete;
  };

  void list_candidates(bool only_promising);
  double breach(int bin, int point = -1, int sign = 0) const;
  int clashes(int point, int bin) const;
  void shift(int point, int to);
  void replay(int link);
  void rewind();
  void commit();
  double total_breach() const;
  void raise_stakes(int bin);
  void mend_in_bulk();
  bool search(int bin, int first);
  bool extend(int link, int root);
  bool pays(const Move& last);

  Partition& partition_;
  const Bins& bins_;
  Border& border_;
  const Prices& prices_;
  const Control& control_;
  Effort& effort_;
  bool repairing_ = false;
  std::vector<int> clashes_;    // by bin: the cannot-links within it
  std::vector<double> stakes_;  // bins x (columns + 1): a unit of breach counts this much. Last: all the rest
  std::vector<double> slack_;   // by bin
  std::vector<Candidate> candidates_;       // cheapest first
  std::vector<std::vector<int>> touching_;  // by bin: the candidates into and out of it

  // Of the present search.
  std::vector<Link> links_;
  std::vector<std::pair<double, int>> queue_;
  std::vector<int> seen_;  // by candidate: the last search that queued it
  int searches_ = 0;
  std::vector<Move> chain_;                     // that is being replayed
  std::vector<std::pair<int, double>> before_;  // the bins that it touches, with their breach without it
};

}  // namespace mssc::limited
