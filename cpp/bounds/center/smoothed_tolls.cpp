#include "bounds/center/smoothed_tolls.h"

#include <bit>

#include "base/parallel.h"
#include "bounds/center/triple_choice.h"

namespace mssc {
namespace {

constexpr int kGrain = 64, kMostTollRuns = 32;  // triples in a run; each run has its own sums
constexpr int kColumnGrain = 64;
constexpr float kFar = -1e6f;
constexpr float kFirstToll = 0.02f;  // in widths: at 0 its hinge would have no slope
constexpr double kTollStride = 2;    // against that of a price
constexpr double kDrag = 0.5;        // of a toll on each of its prices

using Choice = SoftChoice<float>;

struct Entry {
  int triple, column;
  float terms[3];
};

// Keeps the triples of which two points can be taken: those whose term, with `room` added, is positive.
MSSC_KERNEL void list_reached(const Tolls& highest, int column, const double* center,
                              const std::vector<int>& near, const double* room, const double* unit,
                              std::vector<Entry>& entries) {
  for (int b : near) {
    double term[3][kLanes];
    Tolls::terms(highest.block(b), highest.dimension(), center, term);
    int reached[kLanes];
    MSSC_LANES(i) reached[i] = (term[0][i] > 0) + (term[1][i] > 0) + (term[2][i] > 0);
    unsigned pairs = 0;
#pragma omp simd reduction(| : pairs)
    for (int i = 0; i < kLanes; ++i) pairs |= static_cast<unsigned>(reached[i] >= 2) << i;
    for (; pairs; pairs &= pairs - 1) {
      const int i = std::countr_zero(pairs), s = b * kLanes + i;
      Entry& entry = entries.emplace_back(Entry{s, column, {}});
      for (int p = 0; p < 3; ++p)
        entry.terms[p] = static_cast<float>(greater<double>((term[p][i] - room[3 * s + p]) * unit[s], kFar));
    }
  }
}

}  // namespace

SmoothedTolls::SmoothedTolls(Dual& dual, const Aligned<float>& width, const Aligned<float>& stride,
                             const Aligned<double>& highest, double upper, int threads)
    : dual_(dual), upper_(upper), threads_(threads), loss_(dual.pool.size() + 1), first_loss_(loss_) {
  if (dual.triples.empty()) return;
  for (const Triple& triple : dual.triples) {
    Cut& cut = cuts_.emplace_back();
    for (int p = 0; p < 3; ++p) cut.slots[p] = dual.blocks.slot_of[triple.points[p]];
    cut.width = width[cut.slots[0]];
    cut.stride = stride[cut.slots[0]];
    const float toll = triple.toll == 0 ? kFirstToll : static_cast<float>(triple.toll / (cut.width * upper));
    cut.toll = cut.first_toll = toll;
    cut.start = toll < 0.5f ? std::sqrt(2 * toll) - 0.5f : toll;
  }
  list_entries(highest);
  threads_ = threads_for(40 * entries(), threads);
  evaluate(Aligned<float>(width.size()));
  commit();
  first_loss_ = loss_;
}

void SmoothedTolls::list_entries(const Aligned<double>& highest) {
  const Tolls tolls(dual_.triples, dual_.blocks, highest);
  std::vector<double> room, unit;
  for (const Cut& cut : cuts_) {
    for (int slot : cut.slots) room.push_back(highest[slot] - dual_.price[slot]);
    unit.push_back(1 / (cut.width * upper_));
  }
  const int columns = static_cast<int>(dual_.pool.size());
  std::vector<std::vector<Entry>> reached((columns + kColumnGrain - 1) / kColumnGrain);
  parallel_ranges(columns, kColumnGrain, threads_, [&](int begin, int end) {
    std::vector<int> near;
    for (int j = begin; j < end; ++j) {
      tolls.list_near(dual_.pool[j].center.data(), near);
      list_reached(tolls, j, dual_.pool[j].center.data(), near, room.data(), unit.data(),
                   reached[begin / kColumnGrain]);
    }
  });
  for (const auto& entries : reached)
    for (const Entry& entry : entries) ++cuts_[entry.triple].end;
  int size = 0;
  for (Cut& cut : cuts_) {
    cut.begin = size;
    size += padded(cut.end);
    cut.end = cut.begin;
  }
  columns_.assign(size, columns);
  terms_.assign(3 * size, kFar);
  choices_.resize(4 * size);
  for (const auto& entries : reached)
    for (const Entry& entry : entries) {
      const int at = cuts_[entry.triple].end++;
      columns_[at] = entry.column;
      for (int p = 0; p < 3; ++p) terms_[(at / kLanes * 3 + p) * kLanes + at % kLanes] = entry.terms[p];
    }
}

MSSC_KERNEL void SmoothedTolls::choose(const Cut& cut, const Aligned<float>& change, double* losses) {
  const float c0 = change[cut.slots[0]], c1 = change[cut.slots[1]], c2 = change[cut.slots[2]];
  const float toll = cut.toll, width = cut.width;
  for (int first = cut.begin; first < cut.end; first += kLanes) {
    const float* terms = &terms_[3 * first];
    float* __restrict out = &choices_[4 * first];
    float loss[kLanes];
    MSSC_LANES(i) {
      const float t0 = terms[i] + c0, t1 = terms[kLanes + i] + c1, t2 = terms[2 * kLanes + i] + c2;
      const Choice x(t0, t1, t2, toll);
      const float less0 = Choice::taken(t0) - x.a, less1 = Choice::taken(t1) - x.b,
                  less2 = Choice::taken(t2) - x.c, paid = Choice::paid(x.a, x.b, x.c);
      out[i] = less0;
      out[kLanes + i] = less1;
      out[2 * kLanes + i] = less2;
      out[3 * kLanes + i] = paid;
      loss[i] = width * (toll * paid + less0 * (t0 + 0.5f - x.a - less0 / 2) +
                         less1 * (t1 + 0.5f - x.b - less1 / 2) + less2 * (t2 + 0.5f - x.c - less2 / 2));
    }
    const int* columns = &columns_[first];
    for (int i = 0, count = lesser(kLanes, cut.end - first); i < count; ++i) losses[columns[i]] += loss[i];
  }
}

double SmoothedTolls::set_tolls(const double* of_tolls, double* of_prices) {
  double rise = 0;
  for (std::size_t s = 0; s < cuts_.size(); ++s) {
    Cut& cut = cuts_[s];
    const float variable = cut.start + static_cast<float>(kTollStride * of_tolls[s] * cut.stride);
    cut.slope = Choice::taken(variable);
    cut.toll = variable > 0.5f ? variable : cut.slope * cut.slope / 2;
    const double change = cut.toll - cut.first_toll;
    rise += change * cut.width;
    for (int slot : cut.slots) of_prices[slot] += kDrag * change / cut.stride;
  }
  return rise;
}

void SmoothedTolls::evaluate(const Aligned<float>& change) {
  if (cuts_.empty()) return;
  const int count = static_cast<int>(cuts_.size()), grain = std::max(kGrain, count / kMostTollRuns + 1);
  const std::size_t columns = loss_.size();
  run_losses_.resize((count + grain - 1) / grain * columns);
  parallel_ranges(count, grain, threads_, [&](int begin, int end) {
    double* losses = &run_losses_[begin / grain * columns];
    std::fill_n(losses, columns, 0.0);
    for (int s = begin; s < end; ++s) choose(cuts_[s], change, losses);
  });
  std::copy_n(run_losses_.begin(), columns, loss_.begin());
  for (std::size_t first = columns; first < run_losses_.size(); first += columns)
    for (std::size_t j = 0; j < columns; ++j) loss_[j] += run_losses_[first + j];
}

MSSC_KERNEL void SmoothedTolls::sum_choices(const Cut& cut, double* of_prices, double& of_toll) const {
  float sums[4][kLanes] = {};
  const float* shares = shares_.data();
  for (int first = cut.begin; first < cut.end; first += kLanes) {
    const float* choices = &choices_[4 * first];
    const int* columns = &columns_[first];
    MSSC_LANES(i) {
      const float share = shares[columns[i]];
      sums[0][i] += share * choices[i];
      sums[1][i] += share * choices[kLanes + i];
      sums[2][i] += share * choices[2 * kLanes + i];
      sums[3][i] += share * choices[3 * kLanes + i];
    }
  }
  const float unit = cut.width * cut.stride;
  double dragged = 0;
  for (int p = 0; p < 3; ++p) dragged += of_prices[cut.slots[p]] -= unit * lane_sum(sums[p]);
  of_toll = kTollStride * cut.slope * (unit * (1 - lane_sum(sums[3])) + kDrag * dragged);
}

void SmoothedTolls::add_gradient(const std::vector<double>& shares, double* of_prices, double* of_tolls) {
  if (cuts_.empty()) return;
  shares_.assign(shares.begin(), shares.end());
  shares_.push_back(0);
  parallel_ranges(static_cast<int>(cuts_.size()), kGrain, threads_, [&](int begin, int end) {
    for (int s = begin; s < end; ++s) sum_choices(cuts_[s], of_prices, of_tolls[s]);
  });
}

void SmoothedTolls::add_slopes(std::vector<Crowd>& crowds) const {
  if (cuts_.empty()) return;
  std::vector<int> crowd_of(dual_.pool.size(), -1);
  for (int g = 0; g < std::ssize(crowds); ++g)
    for (int j : crowds[g].columns) crowd_of[j] = g;
  const auto by_block = crowds_by_block(crowds, dual_.blocks.count);
  std::vector<std::array<float, 4>> sums(crowds.size());  // of the first four choices
  for (int s = 0; s < std::ssize(cuts_); ++s) {
    const Cut& cut = cuts_[s];
    for (int at = cut.begin; at < cut.end; ++at)
      for (int g = crowd_of[columns_[at]], p = 0; g >= 0 && p < 4; ++p)
        sums[g][p] += choices_[(at / kLanes * 4 + p) * kLanes + at % kLanes];
    const float pace = kTollStride * Choice::taken(cut.start);
    for (int p = 0; p < 3; ++p)
      for (auto [g, first] : by_block[cut.slots[p] / kLanes]) {
        Crowd& crowd = crowds[g];
        const float unit = cut.width * cut.stride / crowd.columns.size();
        const float of_price = crowd.slopes[first + cut.slots[p] % kLanes] -=
            unit * std::exchange(sums[g][p], 0);
        const float of_toll = pace * (kDrag * of_price - unit * std::exchange(sums[g][3], 0));
        crowd.add_slope(dual_.blocks.slots() + s, of_toll);
      }
  }
}

void SmoothedTolls::commit() {
  for (std::size_t s = 0; s < cuts_.size(); ++s)
    dual_.triples[s].toll = 1.0 * cuts_[s].toll * cuts_[s].width * upper_;
}

}  // namespace mssc
