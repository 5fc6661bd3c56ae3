// Ejection chains: a move breaks a limit or a cannot-link in some bin, the next move mends that, and so on.
// Chains are tried in the order of their cost with the prices, which is small only for the few that matter.
#pragma once

#include "base/random.h"
#include "heuristic/limited/border.h"

namespace mssc::limited {

class Chains {
 public:
  Chains(Partition& partition, Border& border, const Prices& prices, const Control& control, Effort& effort);

  // Moves the border's points until the partition is feasible. False if that fails, or once it has been
  // stopped and effort.work has reached `grace`.
  bool repair(double grace);

  // One round of chains that keep a feasible partition so, and lower its cost. Returns how many points moved.
  int improve();

  // Makes a few cheap moves at random, and repairs what they break by other moves. False if that fails.
  bool kick(Random& random);

 private:
  struct Candidate {
    Move move;
    double cost;  // with the prices, and as if it were the only move
  };
  // A chain is its last link.
  struct Link {
    int before, candidate, length;
    double cost;
  };

  bool stopped() const { return effort_.work >= grace_ && control_.stopped(); }
  void list_candidates();
  double breach(int bin, int point = -1, int sign = 0) const;
  int clashes(int point, int bin) const;
  void shift(int point, int to);
  void replay(int link);
  void rewind();
  void commit();
  void force(const Move& move);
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
  double try_work_;  // of trying one move
  bool repairing_ = false;
  double grace_ = 0;
  std::vector<int> pinned_;     // points that may not move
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
  double wanted_ = 0;                           // breach that the repair would like to take away,
  int best_ = -1;                               // the chain that does so most cheaply,
  double best_cost_ = 0;                        // and what it would cost to take all that away at its rate
  std::vector<Move> chain_;                     // that is being replayed
  std::vector<std::pair<int, double>> before_;  // the bins that it touches, with their breach without it
};

}  // namespace mssc::limited
