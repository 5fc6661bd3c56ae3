// The best last run for each of many ends. Runs' costs obey the Monge inequality, so a later end has a later
// best start, and divide and conquer visits few pairs.
#pragma once

#include "bounds/line/intervals.h"

namespace mssc {

struct Span {
  int first, last;  // both included
};

struct Run {
  double value;
  int start;
};

// The least before[i] + line.cost(i, end) over these starts, which lie before the end.
Run best_run(const Intervals& line, const double* before, Span starts, int end);

// The same for each of these ends, written to values[end] and chosen[end]. The first start lies before them
// all.
void best_runs(const Intervals& line, const double* before, Span starts, Span ends, double* values,
               int* chosen);

}  // namespace mssc
