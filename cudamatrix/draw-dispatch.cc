// A Draw on the GPU goes through its ANSI C wrapper, if it has one, so that C and C++ share a path.
#include <type_traits>

#include "base/kaldi-error.h"
#include "cudamatrix/c-source.h"
#include "cudamatrix/cu-randkernels-ansi.h"
#include "cudamatrix/gpu/draw-launch.h"
#include "cudamatrix/gpu/patterns.h"
#include "cudamatrix/gpu/runtime.h"
#include "matrix/catalog/draws.h"

namespace kaldi::internal {
namespace {

struct WrapperCall {
  CuRandSource source;
  Extent extent;

  template <class Real, class ForFloat, class ForDouble, class... Arguments>
  int Call(ForFloat for_float, ForDouble for_double, Real* target, Arguments... arguments) {
    if constexpr (std::is_same_v<Real, float>) {
      return for_float(target, arguments..., &source, gpu::CurrentStream());
    } else {
      return for_double(target, arguments..., &source, gpu::CurrentStream());
    }
  }

  template <class Real>
  static int Stride(const In<Real>& operand) {
    return static_cast<int>(operand.stride);
  }
  template <class Real>
  MatrixDim Dim(const In<Real>& operand) const {
    return {static_cast<int>(extent.rows), static_cast<int>(extent.cols), Stride(operand)};
  }

  template <class Real>
  int operator()(op::DrawUniform<Real> /*functor*/, Out<Real> y) {
    return Call(cudaF_rand, cudaD_rand, y.data, Dim(y));
  }

  template <class Real>
  int operator()(op::DrawNormal<Real> /*functor*/, Out<Real> y) {
    return extent.rows == 1 ? Call(cudaF_vec_gauss_rand, cudaD_vec_gauss_rand, y.data, Dim(y).cols)
                            : Call(cudaF_gauss_rand, cudaD_gauss_rand, y.data, Dim(y));
  }

  template <class Real>
  int operator()(op::AddNoise<Real> functor, InOut<Real> y) {
    return Call(cudaF_add_gauss_noise, cudaD_add_gauss_noise, y.data, Dim(y), functor.stddev);
  }

  template <class Real>
  int operator()(op::Binarize<Real> /*functor*/, Out<Real> states, In<Real> probs) {
    return Call(cudaF_binarize_probs, cudaD_binarize_probs, states.data, Dim(states), probs.data,
                Stride(probs));
  }

  template <class Real>
  int operator()(op::SigmoidBinarize<Real> /*functor*/, Out<Real> states, OptionalOut<Real> probs,
                 In<Real> input, In<Real> bias) {
    return Call(cudaF_sigmoid_binarize, cudaD_sigmoid_binarize, states.data, Dim(states),
                probs.data, Stride(probs), input.data, Stride(input), bias.data);
  }
};

}  // namespace

template <class Functor, class... Operands>
void Gpu::Draw(const RandomSource& source, Extent extent, Functor functor, Operands... operands) {
  const int status = [&] {
    if constexpr (std::is_invocable_v<WrapperCall, Functor, Operands...>) {
      if (source.counted == nullptr)
        return WrapperCall{gpu::ToCSource(source), extent}(functor, operands...);
    }
    return gpu::LaunchDraw(gpu::CurrentStream(), source, extent, functor, operands...);
  }();
  if (status != 0) CUMATRIX_THROW << "a random fill failed: " << cuda_rand_error_string(status);
}

#define CUMATRIX_COMPILE_DRAW(...) \
  template void Gpu::Draw(const RandomSource&, Extent, __VA_ARGS__);
CUMATRIX_COMPILE_DRAWS

}  // namespace kaldi::internal
