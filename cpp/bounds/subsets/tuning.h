// The subset bound's measured settings. None can make a bound false.
#pragma once

namespace mssc::subsets {

constexpr int kPointsPerCluster = 40;  // in a subset, on the first rung
constexpr int kMostPoints = 2048;      // in a subset, unless k asks for more
constexpr double kFirstGap = 0.03;     // a root reaches this at once, even on noise
constexpr double kTighten = 4;         // of the gap, from one rung to the next
constexpr double kNegligible = 0.05;   // a rung that closes less of the gap than this is the last
constexpr int kDealtTogether = 16;     // subsets, whose points come from the same ones of the rung before
constexpr int kChoices = 32;           // subsets, of which a point joins the best

// A little more than solving a subset takes.
constexpr double bytes_for(double points) { return points * (64 * points + 12'000); }

}  // namespace mssc::subsets
