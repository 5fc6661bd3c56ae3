// Which points of a triple a center takes. Taking two or three costs it the triple's toll.
#pragma once

#include "base/simd.h"

namespace mssc {

// The most that the terms can gain: from one of them alone, or from all positive ones less the toll.
template <class T>
MSSC_INLINE T triple_gain(T a, T b, T c, T toll) {
  return greater(positive(greater(greater(a, b), c)), positive(a) + positive(b) + positive(c) - toll);
}

// The choice when each hinge is rounded off over a width of 1: the x in [0, 1]^3 that maximises
//   sum_i (t_i x_i - (x_i - 1/2)^2 / 2) - toll * paid(x).
// The dual lowers the two greater terms by p and the least by min(p, toll - p). On either side of toll / 2,
// the best p is the threshold of a projection on a simplex.
template <class T>
struct SoftChoice {
  MSSC_INLINE SoftChoice(T t0, T t1, T t2, T toll) {
    const T half = 0.5, low = lesser(t0, t1), high = greater(t0, t1);
    const T first = greater(high, t2), second = greater(low, lesser(high, t2)), third = lesser(low, t2);
    const T unpaid = threshold(first, first + second, t0 + t1 + t2);
    const T rest = toll - third;
    const T charged =
        -threshold(-lesser(second, rest), -second - lesser(first, rest), -first - second - rest);
    const T p = unpaid < half * toll ? positive(unpaid) : lesser(greater(charged, half * toll), toll);
    const T q = lesser(p, toll - p);
    const bool last0 = t0 == third, last1 = !last0 & (t1 == third), last2 = !last0 & !last1;
    a = taken(t0 - (last0 ? q : p)), b = taken(t1 - (last1 ? q : p)), c = taken(t2 - (last2 ? q : p));
  }

  static MSSC_INLINE T taken(T term) { return lesser(positive(term + T(0.5)), T(1)); }

  // The least chance of taking two or more, if the points are taken with these chances.
  static MSSC_INLINE T paid(T a, T b, T c) {
    const T excess = a + b + c - 1;
    return positive(greater(excess / 2, excess - lesser(lesser(a, b), c)));
  }

  T a, b, c;

 private:
  // The shift after which what is `taken` of three terms adds up to 1, from the sums of the greatest ones.
  static MSSC_INLINE T threshold(T one, T two, T three) {
    return greater(greater(one - T(0.5), two / 2), (three + T(0.5)) * T(1.0 / 3));
  }
};

}  // namespace mssc
