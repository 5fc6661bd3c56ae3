// The SDP's kernels on one thread, against the machine's matrix-product rate and memory bandwidth.
#include <cstdio>
#include <cstring>

#include "../tests/cpp/samples.h"
#include "bounds/sdp/cut_pool.h"
#include "bounds/sdp/separation.h"
#include "bounds/sdp/subspace.h"
#include "linalg/lapack.h"

using namespace mssc;

namespace {

constexpr int kClusters = 8, kColumns = 16;

// The least time of at least three calls, over a fifth of a second.
template <class Job>
double least_seconds(const Job& job) {
  const Control clock;
  double least = kInfinity;
  for (int call = 0; call < 3 || clock.seconds() < 0.2; ++call) {
    const double start = clock.seconds();
    job();
    least = std::min(least, clock.seconds() - start);
  }
  return least;
}

struct Rate {
  double per_second;
  const char* unit;
};

Rate product_rate() {
  const int n = 768;
  std::vector<double> a(n * n, 0.5), c(n * n);
  const double seconds =
      least_seconds([&] { gemm("NN", n, n, n, 1, a.data(), n, a.data(), n, 0, c.data(), n); });
  return {2.0 * n * n * n / seconds, "Gflop/s"};
}

// Bytes read and written by a copy that is larger than any cache.
Rate bandwidth() {
  const std::size_t half = 256 << 20;
  std::vector<char> bytes(2 * half, 1);
  void* (*volatile copy)(void*, const void*, std::size_t) =
      std::memcpy;  // so that the call is not optimised away
  return {2.0 * half / least_seconds([&] { copy(bytes.data(), bytes.data() + half, half); }), "GB/s"};
}

void report(const char* kernel, int n, double seconds, double work, Rate machine) {
  std::printf("| %s | %d | %.1f | %.1f %s | %.0f%% |\n", kernel, n, 1e6 * seconds, 1e-9 * work / seconds,
              machine.unit, 100 * work / seconds / machine.per_second);
}

template <class Real>
void symmetric_product(const char* name, int n, Rate machine) {
  Random random(n);
  const auto matrix = samples::symmetric<Real>(n, random);
  const auto tall = samples::dense<Real>(n, kColumns, random);
  Dense<Real> product;
  report(name, n, least_seconds([&] { multiply(matrix, tall, product, 1); }), 2.0 * n * n * kColumns,
         machine);
}

void spectral_projection(int n, Rate machine) {
  Random random(n);
  // Two matrices in turn, so that the basis never converges and leaves residuals of zero.
  const Symmetric<float> matrices[] = {samples::symmetric<float>(n, random),
                                       samples::symmetric<float>(n, random)};
  Subspace<float> space(samples::basis<float>(n, kColumns, random), random, true);
  int turn = 0;
  const double seconds = least_seconds([&] {
    space.refine(matrices[++turn % 2], kColumns - 1, 1);
    space.keep(kColumns - 1, 1);
  });
  report("Spectral projection, float", n, seconds, 2.0 * n * n * (2 * kColumns - 1), machine);
}

// A blurred clustering, as the relaxation gives before it has cuts: a kernel matrix of trace k.
Dense<float> blurred(const Points& points) {
  Dense<float> z(points.n, points.n);
  for (int i = 0; i < points.n; ++i)
    for (int j = 0; j < points.n; ++j)
      z[i][j] = static_cast<float>(std::exp(-squared_distance(points.row(i), points.row(j), points.d) / 8) *
                                   kClusters / points.n);
  return z;
}

void cut_kernels(int n, Rate machine) {
  Random random(n);
  const Problem problem = samples::problem_of(samples::mixture(n, 3, kClusters, 2, random), kClusters);
  const Dense<float> z = blurred(problem.points);
  Cuts cuts;
  const double separating = least_seconds([&] { cuts = separate(z, problem, true, true, random, 1); });
  double rows = 0, terms = 0;
  for (int c = 0; c < cuts.size(); ++c) {
    rows += cuts[c].members.size();
    cuts[c].for_each_term([&](int, int, int) { ++terms; });
  }
  report("Separation", n, separating, rows * n * sizeof(float), machine);

  Symmetric<float> states[] = {Symmetric<float>(n), Symmetric<float>(n)}, cost(n), reflected(n);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j <= i; ++j) {
      states[0].set(i, j, z[i][j]);
      states[1].set(i, j, 0.9f * z[i][j]);
    }
  CutPool<float> pool(problem, Labels(n));
  pool.renew(cuts, cost, StiffDiagonal<float>(n), 1);
  int turn = 0;
  const double sweeping = least_seconds([&] {
    ++turn;
    for (int band = 0; band < blocks_for(n); ++band) pool.load(states[turn % 2], 1, band);
    pool.project(reflected, sdp::kSweeps, 1);
  });
  report("Cut sweep, float", n, sweeping, terms * (sizeof(int) + 2 * sizeof(float)), machine);
}

}  // namespace

int main() {
  const Rate doubles = product_rate(), floats{2 * doubles.per_second, doubles.unit}, memory = bandwidth();
  std::printf(
      "On one thread, OpenBLAS multiplies double matrices at %.1f Gflop/s, and a copy moves %.1f GB/s.\n",
      1e-9 * doubles.per_second, 1e-9 * memory.per_second);
  std::printf(
      "Float kernels are held against twice that rate. Products have %d columns. Only useful work counts:\n"
      "the projection's two large products, a row of the matrix for each member of a cut that separation "
      "keeps,\n"
      "and an index, a read and a write for each term of a sweep.\n\n"
      "| Kernel | n | Microseconds | Rate | Of the machine's |\n|---|--:|--:|--:|--:|\n",
      kColumns);
  for (int n : {200, 800, 3200}) {
    symmetric_product<float>("Symmetric product, float", n, floats);
    symmetric_product<double>("Symmetric product, double", n, doubles);
    spectral_projection(n, floats);
    cut_kernels(n, memory);
  }
}
