#include "stability/pass.h"

#include <deque>
#include <map>

#include "heuristic/nearest.h"
#include "stability/mover.h"
#include "stability/tuning.h"

namespace mssc::stability {
namespace {

// A point's best way to be away from home.
struct Offer {
  double rate;   // the price for each unit of its weight
  double price;  // over its cost at home
  Move move;
};

class Planner {
 public:
  Planner(const Pass& pass, Daring daring)
      : pass_(pass),
        k_(pass.problem.k),
        daring_(daring),
        mover_(pass.problem, pass.labels),
        weights_(k_ + 1),
        left_(pass.budget) {
    for (std::size_t i = 0; i < pass.labels.size(); ++i) weights_[pass.labels[i]] += pass.problem.points.w[i];
  }

  Labels run() {
    collect_offers();
    if (daring_ != Daring::kSingle) recall_dearest();
    for (const Offer& offer : offers_)
      if (is_home(offer.move.point) && send(offer) && daring_ == Daring::kSingle) break;
    return mover_.labels();
  }

 private:
  bool is_home(int i) const { return mover_.labels()[i] == pass_.homes[i]; }

  double cost_in(int i, int cluster, double distance) const {
    const Problem& problem = pass_.problem;
    if (cluster == k_) return 0;
    const double w = problem.points.w[i], fee = problem.outliers.empty() ? 0 : problem.outliers.fee[i];
    const double change = cluster == pass_.labels[i] ? -w : w;
    return fee + w * distance * (daring_ == Daring::kSafe ? 1 : move_factor(weights_[cluster], change));
  }

  // A point that is away already offers to stay so, in a cheaper cluster if it can get there.
  void collect_offers() {
    const Problem& problem = pass_.problem;
    double most = left_;  // that any one move could have to spend
    const auto add = [&](int i, int to, double price) {
      offers_.push_back({price / problem.points.w[i], price, {i, to}});
      most += is_home(i) ? positive(-price) : positive(price);
    };
    for (int i = 0; i < problem.points.n; ++i) {
      const auto& [away, to_own, to_home, to_away] = pass_.reaches[i];
      const int own = pass_.labels[i];
      const double at_home = cost_in(i, pass_.homes[i], to_home), elsewhere = cost_in(i, away, to_away);
      if (is_home(i)) {
        if (away < k_ && (pass_.ranks.empty() || pass_.ranks[away] > pass_.ranks[own]))
          add(i, away, elsewhere - at_home);
        if (own < k_ && !problem.outliers.empty()) add(i, k_, -at_home);
        continue;
      }
      const double here = cost_in(i, own, to_own);
      const bool shifts = daring_ != Daring::kSingle && elsewhere < here && mover_.attempt({{i, away}});
      if (shifts) left_ += here - elsewhere;
      add(i, mover_.labels()[i], (shifts ? elsewhere : here) - at_home);
    }
    std::erase_if(offers_, [&](const Offer& offer) { return !(offer.price <= most); });
    if (problem.conditions() == 0 && std::ssize(offers_) > kFewOffers) drop_dearest(most);
    std::ranges::stable_sort(offers_, {}, &Offer::rate);
  }

  // Where nearly every move is feasible, those with the lowest rates use up the budget. That saves a long
  // sort.
  void drop_dearest(double budget) {
    std::map<int, double> prices;  // by the rate's exponent
    for (const Offer& offer : offers_)
      if (offer.rate > 0) prices[std::ilogb(offer.rate)] += offer.price;
    for (const auto& [exponent, price] : prices) {
      if ((budget -= price) >= 0) continue;
      const double highest = std::ldexp(2.0, exponent);
      std::erase_if(offers_,
                    [&](const Offer& offer) { return offer.rate > highest && is_home(offer.move.point); });
      return;
    }
  }

  // Brings home the points that would not be sent away if all were at home now.
  void recall_dearest() {
    double room = left_;
    for (const Offer& offer : offers_)
      if (!is_home(offer.move.point)) room += offer.price;
    for (const auto& [rate, price, move] : offers_) {
      if (move.to == k_) continue;
      if (price <= positive(room))
        room -= price;
      else if (!is_home(move.point) && mover_.attempt({{move.point, pass_.homes[move.point]}}))
        left_ += price;
    }
  }

  // A move that is infeasible alone waits for one in the other direction. Any point that is left out can take
  // the place of any other.
  bool send(const Offer& offer) {
    const int from = pass_.homes[offer.move.point], to = offer.move.to;
    if (offer.price <= left_ && mover_.attempt({offer.move})) {
      left_ -= offer.price;
      return true;
    }
    if (pass_.problem.conditions() == 0) return false;
    const auto route = [&](int a, int b) { return Pair{b == k_ ? -1 : a, a == k_ ? -1 : b}; };
    std::deque<const Offer*>& partners = waiting_[route(to, from)];
    for (int p = 0; p < std::min<std::ptrdiff_t>(kMostPartners, std::ssize(partners)); ++p) {
      const Offer& partner = *partners[p];
      if (offer.price + partner.price > left_) break;
      const bool stale = !is_home(partner.move.point);
      if (!stale && !mover_.attempt({offer.move, partner.move})) continue;
      partners.erase(partners.begin() + p--);
      if (stale) continue;
      left_ -= offer.price + partner.price;
      return true;
    }
    waiting_[route(from, to)].push_back(&offer);
    return false;
  }

  const Pass& pass_;
  int k_;
  Daring daring_;
  Mover mover_;
  std::vector<double> weights_;  // of the clusters, before any move
  double left_;                  // of the budget
  std::vector<Offer> offers_;
  std::map<Pair, std::deque<const Offer*>> waiting_;
};

}  // namespace

Labels Pass::plan(Daring daring) const { return Planner(*this, daring).run(); }

}  // namespace mssc::stability
