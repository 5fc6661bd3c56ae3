// Whether the cannot-links allow k clusters at all: a question of graph coloring.
#pragma once

#include "base/control.h"
#include "base/random.h"
#include "model/problem.h"

namespace mssc {

struct Coloring {
  Labels labels;              // meet every cannot-link; empty if there are none such, or on a stop
  std::vector<int> conflict;  // points that provably need more than k clusters
};

// An exhaustive search, for when the heuristics find no feasible clustering.
Coloring color(const Problem& problem, const Control& control);

// A random walk from these labels towards ones that meet every cannot-link. It ends there, or after `steps`,
// and returns how many it took. From labels that are mostly right it is far quicker than `color`.
double recolor(const Problem& problem, Labels& labels, double steps, Random& random, const Control& control);

// k + 1 points that are pairwise cannot-linked, if a greedy search finds them.
std::vector<int> find_clique(const Problem& problem);

}  // namespace mssc
