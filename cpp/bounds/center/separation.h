// Finds the triples that the pool's fractional clustering violates.
#pragma once

#include "base/random.h"
#include "bounds/center/dual.h"

namespace mssc {

// Drops the triples whose toll has faded, and adds new ones among the points that are free. `width` is that
// of the ascent's hinges, relative to the points' scales.
void renew_triples(Dual& dual, double width, Random& random, int threads, const Control& control);

}  // namespace mssc
