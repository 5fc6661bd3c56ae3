// The box search's inner loops for triples, as terms.h has them for single points.
#pragma once

#include "bounds/center/terms.h"

namespace mssc {

// Blocks in the layout of Tolls.
struct TripleTerms {
  const double* data;
  int blocks;
};

// Bounds each triple's gain over the box by a linear function of its terms. If one choice of points is best
// in the whole box that is exact, and is added to `sure`. The others are added to `chords`, and their marks
// become 1. Returns how many those are.
int classify(TripleTerms triples, int d, const Box& box, Quadratic& sure, Quadratic& chords, Doubts& doubts,
             double* marks);

// The marked triples' gain at a center.
double probe(TripleTerms triples, int d, const double* center, const double* marks);

}  // namespace mssc
