#include "cudamatrix/swarm/methods/cma-cpu.h"

#include <array>

#include "cudamatrix/swarm/ops/board.h"
#include "cudamatrix/swarm/ops/cma.h"
#include "matrix/cpu/quad.h"
#include "matrix/cpu/variates.h"

namespace kaldi::internal::swarm {
namespace {

template <class Isa>
struct OneThread {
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

  template <ProductForm kForm>
  void Multiply(const GroupProduct<kForm>& p) const {
    cpu::ForEachBlock<kForm == ProductForm::kMean ? 1 : 4>(
        0, p.rows, [&]<int kRows>(int64 r, std::integral_constant<int, kRows>) {
          const auto row = static_cast<int32>(r);
          cpu::ForEachBlock<kRows == 1 ? 4 : 2>(
              p.FirstCol(row) / kQuad, p.b.width / kQuad,
              [&]<int kQuads>(int64 quad, std::integral_constant<int, kQuads>) {
                MultiplyTile<kRows, kQuads>(p, row, static_cast<int32>(quad * kQuad));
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
  template <int kRows, int kQuads, ProductForm kForm>
  static void MultiplyTile(const GroupProduct<kForm>& p, int32 row, int32 col) {
    Lanes sums[kQuads][kRows];
    const auto for_each_sum = [&](const auto& visit) {
      CUMATRIX_UNROLL
      for (int t = 0; t < kQuads * kRows; ++t)
        visit(sums[t / kRows][t % kRows], row + t % kRows, col + t / kRows * kQuad);
    };
    if constexpr (kForm == ProductForm::kSquares) {
      for_each_sum([&](Lanes& sum, int32 r, int32 c) {
        sum.at = Lanes(p.a_or_start[p.first_row + r] + c).at * p.keep;
      });
    }
    // Of a triangle, each quad of columns has four more terms than the one before.
    CUMATRIX_UNROLL
    for (int32 first = 0; first < kQuads; ++first) {
      const int32 from = col + first * kQuad, end = p.DepthAt(from);
      for (int32 k = first == 0 ? 0 : p.DepthAt(from - kQuad); k < end; ++k) {
        const double* b = p.b[k];
        const Lanes weight(p.weights[k]);
        for_each_sum([&](Lanes& sum, int32 r, int32 c) {
          if (c - col < first * kQuad) return;
          Lanes terms(b + c);
          if constexpr (kForm == ProductForm::kMean) return sum.AddProduct(weight, terms);
          terms.at *= weight.at;
          const bool is_steps = kForm == ProductForm::kSteps;
          sum.AddProduct(Lanes(is_steps ? p.a_or_start[r][k] : b[p.first_row + r]), terms);
        });
      }
    }
    for_each_sum([&](Lanes& sum, int32 r, int32 c) { sum.Store(p.result[r] + c); });
  }
};

}  // namespace

void AdvanceCmaOnCpu(const CmaWork& work) {
  if (work.HasReachedTarget()) {
    work.log[1] = work.log[0];
    return;
  }
  const auto row_at = [&](int64 place) {
    return work.rows + int64{work.active[place]} * work.layout.size;
  };
  const int64 step = DivideRoundingUp(cpu::kChunkElements, 8 * int64{work.layout.size});
  const auto advance = [&]<class Isa>(Isa /*isa*/, int64 first) {
    const OneThread<Isa> group;
    const CmaWork own = work;  // The compiler then knows that no store changes it.
    for (int64 place = first; place < std::min<int64>(first + step, own.num_active); ++place) {
      double* row = row_at(place);
      if (reinterpret_cast<const CmaHeader*>(row)->status == CmaHeader::kRunning)
        CmaRun(group, own, static_cast<int32>(place), row, row + own.layout.matrices).Advance();
    }
  };
  const auto task = [&](int64 index) { cpu::WithQuads(advance, index * step); };
  work.num_active > step ? ParallelFor(DivideRoundingUp(work.num_active, step), task) : task(0);
  for (int32 place = 0; work.values != nullptr && place < work.num_active; ++place) {
    const double best = reinterpret_cast<const CmaHeader*>(row_at(place))->best_key;
    work.log[1] = std::max(work.log[1], KeyOf(best));
  }
}

}  // namespace kaldi::internal::swarm
