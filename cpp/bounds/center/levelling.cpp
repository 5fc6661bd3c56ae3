#include "bounds/center/levelling.h"

namespace mssc {
namespace {

constexpr double kOvershoot = 1.02;

// Each point that the center collects must give up at least its share, by weight, of the excess.
MSSC_KERNEL void demand(const Dual& dual, const Column& column, std::span<const int> near, double excess,
                        double* __restrict rates) {
  const double rate = kOvershoot * excess / column.weight;
  for (int b : near) {
    double distance[kLanes], *least = rates + b * kLanes;
    dual.blocks.distances(b, column.center.data(), distance);
    const double *price = &dual.price[b * kLanes], *w = &dual.blocks.w[b * kLanes];
    MSSC_LANES(i) least[i] = greater(least[i], price[i] > w[i] * distance[i] ? rate : 0);
  }
}

}  // namespace

Levelling::Levelling(Dual& dual, const std::vector<Column>& candidates, double top, int threads)
    : dual_(dual), own_prices_(dual.price), threads_(threads), level_(dual.mean_gain()), top_(level_) {
  const double unlevelled = dual.bound(top);
  std::vector<Column> known;
  for (const auto* columns : {&std::as_const(dual.pool), &candidates})
    for (const Column& column : *columns)
      if (column.gain > level_) known.push_back(column);
  lower(std::move(known));
  if (!(guess() > unlevelled)) {
    dual.price = own_prices_;
    level_ = top_ = top;
  }
}

// Under limits a column's points are not those that its center reaches.
void Levelling::lower_members(const Field& field, const std::vector<Column>& columns,
                              Aligned<double>& rates) {
  std::vector<std::vector<int>> members(columns.size());
  for_each_climb(field, static_cast<int>(columns.size()), 1, threads_,
                 [&](MeanShift& shift, int j) { members[j] = shift.members(columns[j]); });
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (!(columns[j].weight > 0)) continue;
    const double rate = kOvershoot * (columns[j].gain - level_) / columns[j].weight;
    for (int i : members[j]) rates[i] = greater(rates[i], rate);
  }
  for (int i = 0; i < dual_.blocks.n; ++i)
    dual_.price[dual_.blocks.slot_of[i]] -= dual_.problem.points.w[i] * std::exchange(rates[i], 0);
}

void Levelling::lower(std::vector<Column> columns) {
  Aligned<double> rates(dual_.blocks.slots());
  for (int pass = 0; !columns.empty(); ++pass) {
    const Field field(dual_);
    measure_columns(field, columns, threads_);
    std::erase_if(columns, [&](const Column& column) { return !(column.gain > level_); });
    if (pass == kLevellingPasses) break;
    if (field.market) {
      lower_members(field, columns, rates);
      continue;
    }
    // Each thread takes a run of blocks. The result does not depend on where they are cut.
    const Blocks& blocks = dual_.blocks;
    const int threads = threads_for(1.0 * columns.size() * blocks.n, threads_);
    parallel_ranges(blocks.count, (blocks.count + threads - 1) / threads, threads, [&](int begin, int end) {
      MeanShift shift(field);
      for (const Column& column : columns) {
        if (!(column.weight > 0)) continue;
        const std::vector<int>& near = shift.list_blocks(column.center.data());
        const std::span own(std::ranges::lower_bound(near, begin), std::ranges::lower_bound(near, end));
        demand(dual_, column, own, column.gain - level_, rates.data());
      }
      for (int s = begin * kLanes; s < std::min(blocks.n, end * kLanes); ++s)
        dual_.price[s] = positive(dual_.price[s] - blocks.w[s] * std::exchange(rates[s], 0));
    });
  }
  for (const Column& column : columns) top_ = std::max(top_, column.gain);
}

}  // namespace mssc
