// Runs the assignment module's programs on a device. Empty shapes are fine.
#pragma once

#include <type_traits>

#include "cudamatrix/assignment/cpu-loops.h"
#include "cudamatrix/assignment/gpu/loops.h"
#include "cudamatrix/on-device.h"
#include "matrix/cpu/map.h"
#include "matrix/run.h"

namespace kaldi::internal::assign {

/// With HostFamily the device is the CPU, and no code for the GPU is needed.
template <class Family>
struct RunnerOf {
  const Device* device;

  template <class Program>
  void Fibres(FibreShape shape, Program program) const {
    if (shape.Fibres() == 0) return;
    WithLoops("reducing fibres", [&](auto loops) { loops.Fibres(shape, program); });
  }

  template <class Program>
  void Teams(TeamShape shape, Program program) const {
    if (shape.items == 0) return;
    WithLoops(Program::kName, [&](auto loops) { loops.Teams(shape, program); });
  }

  /// functor(slice, row, col) at every place of a stack.
  template <class Functor>
  void Cells(int32 slices, int32 rows, int32 cols, Functor functor) const {
    ForEachPosition<Family>(Job(device, {int64{slices} * rows, cols}, "assignment cells"),
                            AtCell<Functor>{static_cast<uint32>(rows), functor});
  }

 private:
  template <class Work>
  void WithLoops(const char* call, const Work& work) const {
    OnDevice(Family{}, Job(device, {}, call), [&]<class Backend>(Backend) {
      work(std::conditional_t<std::is_same_v<Backend, Cpu>, CpuLoops, GpuLoops>{});
    });
  }
};

using Runner = RunnerOf<CuFamily>;

}  // namespace kaldi::internal::assign
