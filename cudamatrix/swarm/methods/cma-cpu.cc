#include "cudamatrix/swarm/methods/cma-cpu.h"

#include <array>

#include "cudamatrix/swarm/ops/cma.h"
#include "matrix/cpu/quad.h"
#include "matrix/cpu/variates.h"

namespace kaldi::internal::swarm {
namespace {

template <class Isa>
struct ThreadTeam {
  using Lanes = cpu::Quad<Isa>;

  template <class Visit>
  void ForEach(int32 count, const Visit& visit) const {
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int32 i = 0; i < count; ++i) visit(i);
  }
  template <class Visit>
  void ForEachCell(int32 rows, int32 cols, const Visit& visit) const {
    for (int32 r = 0; r < rows; ++r) ForEach(cols, [&](int32 c) { visit(r, c); });
  }
  template <class Work>
  void Once(const Work& work) const {
    work();
  }
  template <class Test>
  bool Any(int32 count, const Test& test) const {
    bool holds = false;
    for (int32 i = 0; i < count; ++i) holds |= test(i);
    return holds;
  }

  template <class A>
  void Multiply(const TeamProduct& p, const A& a) const {
    cpu::ForEachBlock<4>(0, p.rows, [&]<int kRows>(int64 r, std::integral_constant<int, kRows>) {
      const auto row = static_cast<int32>(r);
      cpu::ForEachBlock<kRows == 1 ? 4 : 2>(
          p.FirstCol(row) / kQuad, p.cols / kQuad,
          [&]<int kQuads>(int64 quad, std::integral_constant<int, kQuads>) {
            MultiplyTile<kRows, kQuads>(p, a, row, static_cast<int32>(quad * kQuad));
          });
    });
  }

  void DrawNormals(uint64 key, uint64 subsequence, int64 count, double* normals) const {
    RandomSource source{};
    source.seed = key;
    source.call = subsequence;
    std::array<float, cpu::kVariateBatch> drawn;
    for (int64 first = 0; first < count; first += cpu::kVariateBatch) {
      const int64 batch = std::min(cpu::kVariateBatch, count - first);
      cpu::Variates<NormalVariate<float>>::FromPhilox(source, first, batch, drawn.data());
      std::copy_n(drawn.begin(), batch, normals + first);
    }
  }

 private:
  template <int kRows, int kQuads, class A>
  static void MultiplyTile(const TeamProduct& p, const A& a, int32 row, int32 col) {
    const int64 cols = p.cols, corner = row * cols + col;
    Lanes sums[kRows * kQuads];
    const auto offset_of = [&](int t) { return corner + t / kQuads * cols + t % kQuads * kQuad; };
    if (p.start != nullptr) {
      CUMATRIX_UNROLL
      for (int t = 0; t < kRows * kQuads; ++t)
        sums[t].at = Lanes(p.start + offset_of(t)).at * p.keep;
    }
    for (int32 k = 0, depth = p.DepthUpTo(col + kQuads * kQuad - 1); k < depth; ++k) {
      const double* b = p.b + k * cols + col;
      CUMATRIX_UNROLL
      for (int t = 0; t < kRows * kQuads; ++t)
        sums[t].AddProduct(Lanes(a(row + t / kQuads, k)), Lanes(b + t % kQuads * kQuad));
    }
    CUMATRIX_UNROLL
    for (int t = 0; t < kRows * kQuads; ++t) sums[t].Store(p.result + offset_of(t));
  }
};

}  // namespace

void AdvanceCmaOnCpu(const CmaWork& work) {
  const int64 step = DivideRoundingUp(cpu::kChunkElements, 8 * work.layout.size);
  const auto advance = [&]<class Isa>(Isa /*isa*/, int64 first) {
    const ThreadTeam<Isa> team;
    CmaWork own = work;
    double reached = *work.reached;  // So that no two threads write one flag.
    own.reached = &reached;
    for (int64 place = first; place < std::min<int64>(first + step, own.num_active); ++place) {
      double* row = own.rows + own.active[place] * own.layout.size;
      CmaRun(team, own, static_cast<int32>(place), row).Advance();
    }
  };
  const auto task = [&](int64 index) { cpu::WithQuads(advance, index * step); };
  work.num_active > step ? ParallelFor(DivideRoundingUp(work.num_active, step), task) : task(0);
  for (int32 place = 0; work.values != nullptr && place < work.num_active; ++place) {
    if (work.lowest[place] <= work.target) *work.reached = work.turn;
  }
}

}  // namespace kaldi::internal::swarm
