// A small copy of a problem with limits or outliers. Each of its points stands for some similar ones, and has
// their weight and loads, so that the ranges and the prices are those of the whole.
#pragma once

#include "base/control.h"
#include "heuristic/limited/bins.h"

namespace mssc::limited {

// Of at most about `room` points, and without cannot-links. It has none if the problem is too small to need
// a copy. After a stop it takes no care that the points are similar.
Problem coarsen(const Bins& bins, double room, const Control& control, int threads);

}  // namespace mssc::limited
