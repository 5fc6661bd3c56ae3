// The tree that a box search leaves behind, in cells that can be searched again. It is trusted as the search
// is.
#pragma once

#include "bounds/center/dual.h"

namespace mssc {

// A box high in the tree, which can be searched again by itself.
struct BoxCell {
  Corners box;
  double ceiling;          // of the gain in it
  std::size_t begin, end;  // of its subtree among the boxes
};

// What a search leaves for the next. No gain rises when prices fall, so a low ceiling still holds then.
struct BoxRecord {
  std::vector<int> boxes;
  std::vector<BoxCell> cells;  // in preorder; every leaf is in one
  Aligned<double> prices;
  std::vector<Triple> triples;
  Regions regions;
  double error = 0;  // of a ceiling, by rounding
  double fall = 0;   // the most by which a price can have fallen since any cell was searched
};

// The search of one cell. Its own cells count their boxes from its first.
struct Subtree {
  std::vector<int> boxes;
  std::vector<BoxCell> cells;
};

// With a cell for each part of the plan.
BoxRecord unsearched(const BoxPlan& plan, const Dual& dual);

// Whether the record's ceilings hold for the dual. A checker's bound on a triple can rise a little when a
// price falls, which limits the fall.
bool carry_over(BoxRecord& record, const Dual& dual, double most_fall);

// Puts each subtree in the place of its cell. The places ascend.
void graft(std::vector<Subtree> parts, const std::vector<std::size_t>& places, BoxRecord& record);

}  // namespace mssc
