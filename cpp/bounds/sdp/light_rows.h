// Adding a q' + q a' to the state, which changes the points' prices, has no effect on the spectral
// projection. ADMM finds a point's price at a rate in proportion to its cluster's weight, so a light cluster
// would hold up all the rest. Here the price is solved for instead, from the condition Y q = q.
#pragma once

#include "bounds/sdp/diagonal.h"
#include "bounds/sdp/iterate.h"

namespace mssc {

// The points whose clusters weigh far less than the average.
std::vector<int> light_rows(const Problem& problem, const Labels& labels);

// Moves the price of each of these rows in turn. Y is the projection of state - step * cost.
template <class Real>
void settle_prices(const std::vector<int>& rows, const std::vector<Real>& q, const Symmetric<Real>& cost,
                   Real step, const StiffDiagonal<Real>& diagonal, Iterate<Real>& at);

}  // namespace mssc
