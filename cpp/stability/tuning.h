// What steers the search for a rival. Work is counted in operations, about 4e9 to a second of one core.
#pragma once

namespace mssc::stability {

constexpr int kMostTrials = 64;         // starts that are pushed away from the reference
constexpr double kBaseWork = 4e9;       // no trial begins after this much work,
constexpr double kBudgetedPasses = 40;  // and that of so many passes more
constexpr int kMostPasses = 40;         // of one push
constexpr double kLeastGain = 2e-3;  // a push ends once a pass adds less than this share to the moved weight,
constexpr double kLeastSaving = 0.01;    // and saves less than this share of what the tolerance allows
constexpr int kFewOffers = 4096;         // moves that a pass sorts whole
constexpr int kMostPartners = 8;         // that a move tries, if the limits allow it only as half of a swap
constexpr double kStepsPerPoint = 200;   // of a pass, beside the distances: planning, sorting and comparing
constexpr double kHeuristicShare = 0.3;  // of the memory, that the heuristic's copies may take
constexpr int kMostProposals = 8;        // distinct roundings of the SDP's solution that are kept
constexpr double kWarmStartShare = 1.3;  // the SDP's memory with a warm start and evidence, over that without

}  // namespace mssc::stability
