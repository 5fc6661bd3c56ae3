#include "bounds/subsets/deal.h"

#include <algorithm>
#include <numeric>

#include "base/parallel.h"
#include "bounds/subsets/tuning.h"

namespace mssc::subsets {
namespace {

// `features` has a row of kSeats cards for each of `size` features, and `sums` a row of kSeats subsets.
// Returns for each subset the card that it should take, so that the squared sums are least, by exchanges.
MSSC_KERNEL std::array<int, kSeats> best_seating(const float* features, const float* sums, int size,
                                                 int count) {
  float clash[kSeats][kSeats];
  for (int card = 0; card < count; ++card) {
    float row[kSeats] = {};
    for (int t = 0; t < size; ++t) {
      const float value = features[t * kSeats + card];
#pragma omp simd
      for (int s = 0; s < kSeats; ++s) row[s] += value * sums[t * kSeats + s];
    }
    std::copy_n(row, kSeats, clash[card]);
  }
  std::array<int, kSeats> card;
  std::iota(card.begin(), card.end(), 0);
  for (int sweep = 0; sweep < 2; ++sweep)
    for (int a = 0; a < count; ++a) {
      int other = a;
      float most = 0;
      for (int b = 0; b < count; ++b) {
        const float saved = clash[card[a]][a] + clash[card[b]][b] - clash[card[a]][b] - clash[card[b]][a];
        other = saved > most ? b : other;
        most = greater(most, saved);
      }
      std::swap(card[a], card[other]);
    }
  return card;
}

MSSC_KERNEL double least_distance(const double* x, const Centers& centers, int d) {
  double least = kInfinity;
  for (std::size_t first = 0; first < centers.size(); first += d)
    least = lesser(least, squared_distance(x, &centers[first], d));
  return least;
}

}  // namespace

Deal::Deal(const Stock& stock, const std::vector<int>& copies, int count, bool stratify, Random& random,
           const Control& control)
    : stock_(stock), count_(count), random_(random), control_(control) {
  std::vector<std::vector<Card>> clusters(stock.problem.k + 1);
  for (int place = 0; place < stock.size(); ++place)
    for (int left = stock.part.shares[place], takers = std::min(copies[place], count); takers > 0; --takers) {
      clusters[stock.best.labels[stock.part.points[place]]].push_back({place, left / takers});
      left -= left / takers;
    }
  for (int c = 0; c < stock.problem.k + (stock.part.price > 0); ++c) {
    const auto first = hands_.size();
    if (!stratify)
      std::ranges::stable_sort(clusters[c], std::greater(),
                               [&](Card card) { return stock.distance[card.place]; });
    cut_into_hands(clusters[c], c, stratify);
    // The hands that differ most go first, which leaves the others to correct them.
    const auto farthest = [&](const Hand& hand) {
      double most = 0;
      for (Card card : hand.cards) most = std::max(most, stock.distance[card.place] * card.share);
      return most;
    };
    if (stratify) std::ranges::stable_sort(hands_.begin() + first, hands_.end(), std::greater(), farthest);
  }
}

// Halves the cards across the direction in which a sample of them spreads most.
void Deal::cut_into_hands(std::span<Card> cards, int cluster, bool stratify) {
  const int size = static_cast<int>(cards.size());
  if (size <= count_) {
    Hand& hand = hands_.emplace_back(Hand{cluster, {cards.begin(), cards.end()}});
    hand.cards.resize(count_, {0, 0});
    random_.shuffle(hand.cards);
    return;
  }
  const int half = (size + count_ - 1) / count_ / 2 * count_;
  if (stratify && !control_.stopped()) {
    const Points& points = stock_.problem.points;
    const auto row = [&](Card card) { return points.row(stock_.part.points[card.place]); };
    const int d = points.d, step = 1 + size / 32;
    std::vector<double> mean(d), axis(d), next(d);
    for (int j = 0; j < size; j += step)
      for (int t = 0; t < d; ++t) mean[t] += row(cards[j])[t] / ((size - 1) / step + 1);
    const auto along = [&](Card card) {
      double sum = 0;
      const double* x = row(card);
#pragma omp simd reduction(+ : sum)
      for (int t = 0; t < d; ++t) sum += (x[t] - mean[t]) * axis[t];
      return sum;
    };
    for (double& value : axis) value = random_.uniform() - 0.5;
    for (int round = 0; round < 3; ++round) {
      std::ranges::fill(next, 0);
      for (int j = 0; j < size; j += step) {
        const double factor = along(cards[j]), *x = row(cards[j]);
        for (int t = 0; t < d; ++t) next[t] += factor * (x[t] - mean[t]);
      }
      const double norm = std::sqrt(std::inner_product(next.begin(), next.end(), next.begin(), kUnderflow));
      for (int t = 0; t < d; ++t) axis[t] = next[t] / norm;
    }
    std::vector<std::tuple<double, int, int>> keyed;
    for (Card card : cards) keyed.emplace_back(along(card), card.place, card.share);
    std::ranges::nth_element(keyed, keyed.begin() + half);
    for (int j = 0; j < size; ++j) cards[j] = {std::get<1>(keyed[j]), std::get<2>(keyed[j])};
    work_ += (size + 200.0) * (d + 60);
  }
  cut_into_hands(cards.first(half), cluster, stratify);
  cut_into_hands(cards.subspan(half), cluster, stratify);
}

// A subset whose cluster has the weight W and the summed offset R saves |R|^2 / W by moving that center. One
// whose excess under a rival, G on average, is off by E saves about E^2 / 4G by moving part of the way there.
// Features are scaled so that these are their squared sums, and measured from the hand's mean.
void Deal::describe(const Hand& hand, float* features) const {
  const Points& points = stock_.problem.points;
  const int d = points.d, size = d + static_cast<int>(rivals_.size());
  const bool left_out = hand.cluster == stock_.problem.k;  // then it has no mean
  const double* center = &stock_.best.centers[left_out ? 0 : std::size_t(hand.cluster) * d];
  const double unit =
      left_out
          ? 0
          : count_ / (std::sqrt(stock_.cluster_weight[hand.cluster]) * std::sqrt(stock_.cost) + kUnderflow);
  for (int s = 0; s < count_; ++s) {
    const auto [place, share] = hand.cards[s];
    const double fraction = 1.0 * share / stock_.part.shares[place],
                 scale = unit * fraction * stock_.weight[place];
    const double* x = points.row(stock_.part.points[place]);
    for (int t = 0; t < d; ++t) features[t * kSeats + s] = static_cast<float>(scale * (x[t] - center[t]));
    for (int t = d; t < size; ++t)
      features[t * kSeats + s] = static_cast<float>(fraction) * rivals_[t - d][place];
  }
  for (float* row = features; row < features + size * kSeats; row += kSeats) {
    const float mean = std::accumulate(row, row + count_, 0.0f) / count_;
    for (int s = 0; s < count_; ++s) row[s] -= mean;
  }
}

void Deal::even_out() {
  const int d = stock_.problem.points.d, size = d + static_cast<int>(rivals_.size());
  std::vector<float> features(size * kSeats), sums(size * kSeats);
  const auto add = [&](float sign, const auto& card_of) {
    for (int t = 0; t < size; ++t)
      for (int s = 0; s < count_; ++s) sums[t * kSeats + s] += sign * features[t * kSeats + card_of(s)];
  };
  const auto add_all = [&](auto first, auto last) {
    for (; first != last && !control_.stopped(); ++first) {
      describe(*first, features.data());
      add(1, std::identity());
    }
  };
  if (!rivals_.empty()) add_all(hands_.begin(), hands_.end());
  for (auto first = hands_.begin(), last = first; first != hands_.end(); first = last) {
    last =
        std::find_if(first, hands_.end(), [&](const Hand& hand) { return hand.cluster != first->cluster; });
    // The means are summed within each cluster, and the rivals' excesses over all.
    std::vector<float> kept(sums.begin() + d * kSeats, sums.end());
    std::fill_n(sums.begin(), d * kSeats, 0.0f);
    add_all(first, last);
    std::ranges::copy(kept, sums.begin() + d * kSeats);
    for (auto hand = first; hand != last && !control_.stopped(); ++hand) {
      describe(*hand, features.data());
      add(-1, std::identity());
      const std::array<int, kSeats> card = best_seating(features.data(), sums.data(), size, count_);
      add(1, [&](int s) { return card[s]; });
      const std::vector<Card> before = hand->cards;
      for (int s = 0; s < count_; ++s) hand->cards[s] = before[card[s]];
    }
  }
  work_ += 1.0 * hands_.size() * count_ * (30.0 * size + 12 * count_);
}

std::vector<double> Deal::add_rivals(const std::vector<Centers>& rivals, double tolerance, int threads) {
  const Points& points = stock_.problem.points;
  const int count = static_cast<int>(rivals.size());
  std::vector<double> costs(count, kInfinity);
  rivals_.insert(rivals_.begin(), count, std::vector<float>(stock_.size()));
  parallel_for(count, threads, [&](int j) {
    if (control_.stopped()) return;
    std::vector<double> excess;
    for (int place = 0; place < stock_.size(); ++place) {
      const double distance = std::min(
          stock_.ceiling(place), least_distance(points.row(stock_.part.points[place]), rivals[j], points.d));
      excess.push_back(stock_.weight[place] * (distance - stock_.distance[place]));
    }
    const double total = std::accumulate(excess.begin(), excess.end(), 0.0);
    const double unit =
        count_ / (std::sqrt(4 * (positive(total) + tolerance)) * std::sqrt(stock_.cost) + kUnderflow);
    for (int place = 0; place < stock_.size(); ++place)
      rivals_[j][place] = static_cast<float>(kRivalWeight * unit * excess[place]);
    costs[j] = stock_.cost + total;
  });
  rivals_.resize(std::min<std::size_t>(rivals_.size(), kMostRivals));
  work_ += 1.0 * count * stock_.size() * stock_.problem.k * (points.d + 12);
  return costs;
}

std::vector<Part> Deal::parts() const {
  std::vector<std::array<int, 3>> seats;  // place, subset, share
  for (const Hand& hand : hands_)
    for (int s = 0; s < count_; ++s)
      if (hand.cards[s].share > 0) seats.push_back({hand.cards[s].place, s, hand.cards[s].share});
  std::ranges::sort(seats);
  std::vector<Part> parts(count_);
  for (Part& part : parts) part.price = stock_.part.price;
  const Conflicts& conflicts = stock_.problem.conflicts;
  for (auto [place, s, share] : seats) {
    const int i = stock_.part.points[place];
    // A cannot-link counts only inside a subset, so a point follows its first partner while there is room.
    const auto partners = conflicts.of(i);
    for (int other = 0; !partners.empty() && share == kWholeShare && other < count_; ++other) {
      const std::vector<int>& held = parts[other].points;
      if (held.size() < seats.size() / count_ && std::ranges::binary_search(held, partners[0])) s = other;
    }
    parts[s].add(i, share);
  }
  return parts;
}

}  // namespace mssc::subsets
