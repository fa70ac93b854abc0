#include "cudamatrix/dot/exact-dot.h"

#include <mutex>

#include "cudamatrix/dot/gpu/sum.h"
#include "cudamatrix/dot/ops/window.h"
#include "cudamatrix/on-device.h"
#include "kernels/ops/reductions.h"
#include "matrix/cpu/tasks.h"
#include "matrix/run.h"

namespace kaldi::internal::dot {
namespace {

/// Short enough that one stray term slows few others.
constexpr int64 kCpuBatch = 512;

template <class... Operands>
ExactAccumulator AddUp(Cpu /*backend*/, Extent extent, Operands... operands) {
  const Extent flat = Flattened(extent, operands...);
  ExactAccumulator total;
  std::mutex mutex;
  cpu::ForEachChunk(flat.rows * flat.cols, [&](int64 begin, int64 end) {
    ExactAccumulator::Words words{};
    const WordSink sink{words.data()};
    Window<TermOfOperands<Operands...>> window;
    const auto add_run = [&](int64 length, const auto*... values) {
      for (int64 done = 0; done < length; done += kCpuBatch) {
        window.Add(
            static_cast<int>(std::min(kCpuBatch, length - done)),
            [=](int i) { return TermOf(values[done + i]...); }, sink);
      }
    };
    cpu::ForEachRun(flat, begin, end, [&](Position start, int64 length) {
      add_run(length, operands.Address(start)...);
    });
    window.Flush(sink);
    const ExactAccumulator part(words);
    const std::lock_guard lock(mutex);
    total += part;
  });
  return total;
}

template <class... Operands>
ExactAccumulator AddUp(Gpu /*backend*/, Extent extent, Operands... operands) {
  return ExactAccumulator(AddUpOnGpu(extent, operands...));
}

template <class... Operands>
ExactAccumulator ExactTotalOver(const Job& job, Operands... operands) {
  if (job.Empty()) return {};
  return OnDevice(CuTraits{}, job,
                  [&](auto backend) { return AddUp(backend, job.extent, operands...); });
}

}  // namespace

template <class Real>
ExactAccumulator AccumulateProducts(const Span<Real>& a, const Span<Real>& b) {
  CheckSameShape("ExactDot", a, b);
  CheckSameDevice("ExactDot", a, b);
  return ExactTotalOver({a, "ExactDot"}, In<Real>(a), In<Real>(b));
}

template <class Real>
ExactAccumulator AccumulateValues(const Span<Real>& a) {
  return ExactTotalOver({a, "ExactSum"}, In<Real>(a));
}

template <class Real>
ExactAccumulator QuickDot(const Span<Real>& a, const Span<Real>& b) {
  CheckSameShape("VecVec", a, b);
  CheckSameDevice("VecVec", a, b);
  ExactAccumulator sum;
  sum.Add(TotalOver<CuTraits>({a, "VecVec"}, op::Dot{}, In<Real>(a), In<Real>(b)));
  return sum;
}

#define CUMATRIX_COMPILE_DOTS(Real)                                                   \
  template ExactAccumulator AccumulateProducts(const Span<Real>&, const Span<Real>&); \
  template ExactAccumulator AccumulateValues(const Span<Real>&);                      \
  template ExactAccumulator QuickDot(const Span<Real>&, const Span<Real>&);
CUMATRIX_COMPILE_DOTS(float)
CUMATRIX_COMPILE_DOTS(double)

}  // namespace kaldi::internal::dot
