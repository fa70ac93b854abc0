#include "cudamatrix/cu-randkernels-ansi.h"

#include <cmath>
#include <cstdint>

#include "cudamatrix/c-source.h"
#include "cudamatrix/gpu/draw-launch.h"

namespace kaldi::internal::gpu {
namespace {

constexpr int kSuccess = 0;
constexpr int kBadArgument = 1;  // cudaErrorInvalidValue

bool IsValid(const CuRandSource* source) {
  if (source == nullptr || source->first_element > kMaxElementIndex) return false;
  if (source->engine == CU_RAND_PHILOX) return true;
  return source->engine == CU_RAND_TAUSWORTHE && source->first_element == 0 &&
         source->states != nullptr && reinterpret_cast<std::uintptr_t>(source->states) % 16 == 0 &&
         source->num_states > 0 && source->num_states <= kMaxElementIndex &&
         source->num_states % kElementsPerGroup == 0;
}

bool Covers(const void* data, int stride, MatrixDim d) {
  return d.rows == 0 || d.cols == 0 || (data != nullptr && (d.rows == 1 || stride >= d.cols));
}

template <class Real>
Span<Real> AsSpan(const Real* data, int stride, MatrixDim d) {
  return {const_cast<Real*>(data), d.rows, d.cols, stride};
}

template <template <class> class Target, class Real, class Functor, class... Operands>
int Fill(Real* mat, MatrixDim d, CuRandSource* source, CuStream stream, Functor functor,
         Operands... operands) {
  if (!IsValid(source) || d.rows < 0 || d.cols < 0 || !Covers(mat, d.stride, d))
    return kBadArgument;
  RandomSource drawn = FromCSource(*source);
  if (d.rows > 0 && d.cols > 0) {
    const int status = LaunchDraw(stream, drawn, {d.rows, d.cols}, functor,
                                  Target<Real>(AsSpan(mat, d.stride, d)), operands...);
    if (status != kSuccess) return status;
  }
  ++drawn.call;
  *source = ToCSource(drawn);
  return kSuccess;
}

template <class Real>
int AddGaussNoise(Real* mat, MatrixDim d, Real stddev, CuRandSource* source, CuStream stream) {
  if (!std::isfinite(stddev)) return kBadArgument;
  return Fill<InOut>(mat, d, source, stream, op::AddNoise<Real>{stddev});
}

template <class Real>
int BinarizeProbs(Real* states, MatrixDim d, const Real* probs, int probs_stride,
                  CuRandSource* source, CuStream stream) {
  if (!Covers(probs, probs_stride, d)) return kBadArgument;
  return Fill<Out>(states, d, source, stream, op::Binarize<Real>{},
                   In<Real>(AsSpan(probs, probs_stride, d)));
}

template <class Real>
int SigmoidBinarize(Real* states, MatrixDim d, Real* probs, int probs_stride, const Real* input,
                    int input_stride, const Real* bias, CuRandSource* source, CuStream stream) {
  if ((probs != nullptr && !Covers(probs, probs_stride, d)) || !Covers(input, input_stride, d) ||
      !Covers(bias, d.cols, d)) {
    return kBadArgument;
  }
  return Fill<Out>(states, d, source, stream, op::SigmoidBinarize<Real>{},
                   OptionalOut<Real>(AsSpan(probs, probs == nullptr ? 0 : probs_stride, d)),
                   In<Real>(AsSpan(input, input_stride, d)), In<Real>(AsSpan(bias, 0, d)));
}

}  // namespace

extern "C" {

int cuda_rand_seed_tausworthe(CuRandSource* source, unsigned int seed_low, unsigned int seed_high,
                              unsigned int* states, size_t num_states, CuStream stream) {
  if (source == nullptr) return kBadArgument;
  const CuRandSource seeded{CU_RAND_TAUSWORTHE, {seed_low, seed_high}, states, num_states, {}, 0};
  const int status = cuda_rand_seed_states(&seeded, 0, num_states, stream);
  if (status == kSuccess) *source = seeded;
  return status;
}

int cuda_rand_seed_philox(CuRandSource* source, unsigned int seed_low, unsigned int seed_high) {
  if (source == nullptr) return kBadArgument;
  *source = {CU_RAND_PHILOX, {seed_low, seed_high}, nullptr, 0, {}, 0};
  return kSuccess;
}

int cuda_rand_seed_states(const CuRandSource* source, size_t begin, size_t end, CuStream stream) {
  if (!IsValid(source) || source->engine != CU_RAND_TAUSWORTHE || begin > end ||
      end > source->num_states) {
    return kBadArgument;
  }
  if (begin == end) return kSuccess;
  const RandomSource seeded = FromCSource(*source);
  return LaunchSeeding(stream, seeded.table, seeded.seed, static_cast<int64>(begin),
                       static_cast<int64>(end));
}

int cudaF_rand(float* mat, MatrixDim d, CuRandSource* source, CuStream stream) {
  return Fill<Out>(mat, d, source, stream, op::DrawUniform<float>{});
}
int cudaD_rand(double* mat, MatrixDim d, CuRandSource* source, CuStream stream) {
  return Fill<Out>(mat, d, source, stream, op::DrawUniform<double>{});
}

int cudaF_gauss_rand(float* mat, MatrixDim d, CuRandSource* source, CuStream stream) {
  return Fill<Out>(mat, d, source, stream, op::DrawNormal<float>{});
}
int cudaD_gauss_rand(double* mat, MatrixDim d, CuRandSource* source, CuStream stream) {
  return Fill<Out>(mat, d, source, stream, op::DrawNormal<double>{});
}

int cudaF_vec_gauss_rand(float* vec, int dim, CuRandSource* source, CuStream stream) {
  return cudaF_gauss_rand(vec, {1, dim, dim}, source, stream);
}
int cudaD_vec_gauss_rand(double* vec, int dim, CuRandSource* source, CuStream stream) {
  return cudaD_gauss_rand(vec, {1, dim, dim}, source, stream);
}

int cudaF_add_gauss_noise(float* mat, MatrixDim d, float stddev, CuRandSource* source,
                          CuStream stream) {
  return AddGaussNoise(mat, d, stddev, source, stream);
}
int cudaD_add_gauss_noise(double* mat, MatrixDim d, double stddev, CuRandSource* source,
                          CuStream stream) {
  return AddGaussNoise(mat, d, stddev, source, stream);
}

int cudaF_binarize_probs(float* states, MatrixDim d, const float* probs, int probs_stride,
                         CuRandSource* source, CuStream stream) {
  return BinarizeProbs(states, d, probs, probs_stride, source, stream);
}
int cudaD_binarize_probs(double* states, MatrixDim d, const double* probs, int probs_stride,
                         CuRandSource* source, CuStream stream) {
  return BinarizeProbs(states, d, probs, probs_stride, source, stream);
}

int cudaF_sigmoid_binarize(float* states, MatrixDim d, float* probs, int probs_stride,
                           const float* input, int input_stride, const float* bias,
                           CuRandSource* source, CuStream stream) {
  return SigmoidBinarize(states, d, probs, probs_stride, input, input_stride, bias, source, stream);
}
int cudaD_sigmoid_binarize(double* states, MatrixDim d, double* probs, int probs_stride,
                           const double* input, int input_stride, const double* bias,
                           CuRandSource* source, CuStream stream) {
  return SigmoidBinarize(states, d, probs, probs_stride, input, input_stride, bias, source, stream);
}

const char* cuda_rand_error_string(int code) {
  return code == kBadArgument ? "invalid argument" : ErrorString(code);
}

}  // extern "C"
}  // namespace kaldi::internal::gpu
