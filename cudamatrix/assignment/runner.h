// Runs the assignment module's programs on a device. Empty shapes are fine.
#pragma once

#include <type_traits>

#include "cudamatrix/assignment/cpu-loops.h"
#include "cudamatrix/assignment/gpu/loops.h"
#include "cudamatrix/on-device.h"
#include "matrix/cpu/map.h"
#include "matrix/run.h"

namespace kaldi::internal::assign {

/// With HostTraits the device is the CPU, and no code for the GPU is needed.
template <class Traits>
struct RunnerOf {
  const Device* device;

  template <class Program>
  void Lines(LineShape shape, Program program) const {
    if (shape.Lines() == 0) return;
    WithLoops("reducing lines", [&](auto loops) { loops.Lines(shape, program); });
  }

  template <class Program>
  void ThreadGroups(GroupShape shape, Program program) const {
    if (shape.items == 0) return;
    WithLoops(Program::kName, [&](auto loops) { loops.ThreadGroups(shape, program); });
  }

  /// functor(slice, row, col) at every place of a stack.
  template <class Functor>
  void Cells(int32 slices, int32 rows, int32 cols, Functor functor) const {
    ForEachPosition<Traits>(Job(device, {int64{slices} * rows, cols}, "assignment cells"),
                            AtCell<Functor>{static_cast<uint32>(rows), functor});
  }

 private:
  template <class Work>
  void WithLoops(const char* call, const Work& work) const {
    OnDevice(Traits{}, Job(device, {}, call), [&]<class Backend>(Backend) {
      work(std::conditional_t<std::is_same_v<Backend, Cpu>, CpuLoops, GpuLoops>{});
    });
  }
};

using Runner = RunnerOf<CuTraits>;

}  // namespace kaldi::internal::assign
