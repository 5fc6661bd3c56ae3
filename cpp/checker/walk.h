// Visiting every leaf of a tree of boxes, on several threads.
#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "base/parallel.h"
#include "checker/box_tree.h"

namespace mssc::checker {

// Work that busy threads leave for idle ones.
template <class Item>
class Pile {
 public:
  bool wanted() const { return wanted_ > 0; }

  void give(Item item) {
    const std::lock_guard guard(lock_);
    items_.push_back(std::move(item));
    --wanted_;
    changed_.notify_one();
  }

  // Calls work(item), which may give more, until no thread has any left.
  template <class Work>
  void drain(const Work& work) {
    while (std::optional<Item> item = take()) {
      try {
        work(std::move(*item));
      } catch (...) {
        finish();
        throw;
      }
      finish();
    }
  }

 private:
  std::optional<Item> take() {
    std::unique_lock guard(lock_);
    ++wanted_;
    changed_.wait(guard, [&] { return !items_.empty() || busy_ == 0; });
    if (items_.empty()) return {};
    ++busy_;
    Item item = std::move(items_.back());
    items_.pop_back();
    return item;
  }

  void finish() {
    const std::lock_guard guard(lock_);
    if (--busy_ == 0) changed_.notify_all();
  }

  std::mutex lock_;
  std::condition_variable changed_;
  std::vector<Item> items_;
  std::atomic<int> wanted_ = 0;  // waiting threads, less items
  int busy_ = 0;
};

// The greatest bound of any leaf. Each thread has a copy of the visitor, with two members:
//
//   narrow(cell, state)           a state that serves the cell's subtree better, or null
//   bound(cell, state, greatest)  a leaf's bound. One that is at most `greatest` need not be exact.
//
// A state depends only on the path to its cell, so it does not matter which thread visits a leaf, or when.
template <class State, class Visitor>
double greatest_leaf(const BoxTree& tree, State start, const Visitor& visitor, int threads,
                     const Control& control) {
  struct Item {
    Cell cell;
    std::shared_ptr<const State> state;
  };
  Pile<Item> pile;
  pile.give({tree.root(), std::make_shared<const State>(std::move(start))});
  std::atomic<double> greatest = -kInfinity;

  // The smaller child goes first, so that few cells wait, and the one that has waited longest is large.
  const auto descend = [&](Visitor& own, Item& item, std::vector<Item>& waiting) {
    if (auto narrowed = own.narrow(item.cell, *item.state)) item.state = std::move(narrowed);
    Cell other = tree.split(item.cell);
    if (tree.leaves(other) < tree.leaves(item.cell)) std::swap(other, item.cell);
    waiting.push_back({std::move(other), item.state});
    if (!pile.wanted()) return;
    pile.give(std::move(waiting.front()));
    waiting.erase(waiting.begin());
  };
  parallel_for(threads, threads, [&](int) {
    Visitor own = visitor;
    std::vector<Item> waiting;
    pile.drain([&](Item item) {
      while (!control.stopped()) {
        if (tree.leaves(item.cell) > 1) {
          descend(own, item, waiting);
          continue;
        }
        double known = greatest;
        const double bound = own.bound(item.cell, *item.state, known);
        while (bound > known && !greatest.compare_exchange_weak(known, bound)) continue;
        if (waiting.empty()) return;
        item = std::move(waiting.back());
        waiting.pop_back();
      }
    });
  });
  return control.stopped() ? kInfinity : greatest.load();
}

}  // namespace mssc::checker
