/* Calls the random kernels from C89. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cudamatrix/cu-randkernels-ansi.h"

enum { kSkipped = 77, kBadArgument = 1 };

static int failures = 0;

static void Expect(int holds, const char* condition, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: failed: %s\n", line, condition);
  ++failures;
}
#define EXPECT(condition) Expect(condition, #condition, __LINE__)

static int TestArguments(void) {
  const MatrixDim fine = {2, 3, 3}, narrow = {2, 3, 2}, negative = {-1, 3, 3}, empty = {0, 0, 0};
  CuRandSource source;
  float never_touched = 0;
  unsigned int state = 0;
  EXPECT(cuda_rand_seed_philox(&source, 1, 2) == 0);
  EXPECT(cudaF_rand(NULL, fine, &source, NULL) == kBadArgument);
  EXPECT(cudaF_rand(&never_touched, fine, NULL, NULL) == kBadArgument);
  EXPECT(cudaF_gauss_rand(&never_touched, narrow, &source, NULL) == kBadArgument);
  EXPECT(cudaF_add_gauss_noise(&never_touched, negative, 1, &source, NULL) == kBadArgument);
  EXPECT(cudaF_binarize_probs(&never_touched, fine, NULL, 3, &source, NULL) == kBadArgument);
  EXPECT(cuda_rand_seed_tausworthe(&source, 1, 2, &state, 6, NULL) == kBadArgument);
  EXPECT(source.engine == CU_RAND_PHILOX && source.calls[0] == 0);
  EXPECT(cudaD_rand(NULL, empty, &source, NULL) == 0);
  EXPECT(source.calls[0] == 1);
  EXPECT(strcmp(cuda_rand_error_string(kBadArgument), "invalid argument") == 0);
  return failures;
}

static int NoGpu(void) {
  fprintf(stderr, "no GPU is usable\n");
  return getenv("CUMATRIX_REQUIRE_GPU") ? 1 : kSkipped;
}

#ifdef HAVE_CUDA

/* CUDA's own header is not C89. */
int cudaMalloc(void** memory, size_t bytes);
int cudaFree(void* memory);
int cudaMemcpy(void* to, const void* from, size_t bytes, int kind);

enum { kSide = 256, kCount = kSide * kSide, kDeviceToHost = 2 };

static float floats[kCount];
static double doubles[kCount];

static int HasMoments(const void* memory, int is_double, double mean, double variance) {
  double sum = 0, squares = 0;
  int i;
  EXPECT(cudaMemcpy(is_double ? (void*)doubles : (void*)floats, memory,
                    is_double ? sizeof doubles : sizeof floats, kDeviceToHost) == 0);
  for (i = 0; i < kCount; ++i) {
    const double x = is_double ? doubles[i] : floats[i];
    sum += x;
    squares += (x - mean) * (x - mean);
  }
  return fabs(sum / kCount - mean) < 0.02 && fabs(squares / kCount / variance - 1) < 0.03;
}

static void TestEveryFill(void* memory, CuRandSource* source) {
  const MatrixDim d = {kSide, kSide, kSide};
  EXPECT(cudaF_rand(memory, d, source, NULL) == 0 && HasMoments(memory, 0, 0.5, 1.0 / 12));
  EXPECT(cudaF_binarize_probs(memory, d, memory, kSide, source, NULL) == 0 &&
         HasMoments(memory, 0, 0.5, 0.25));
  EXPECT(cudaF_gauss_rand(memory, d, source, NULL) == 0 && HasMoments(memory, 0, 0, 1));
  EXPECT(cudaF_add_gauss_noise(memory, d, 1, source, NULL) == 0 && HasMoments(memory, 0, 0, 2));
  EXPECT(cudaF_vec_gauss_rand(memory, kCount, source, NULL) == 0 && HasMoments(memory, 0, 0, 1));
  EXPECT(cudaD_rand(memory, d, source, NULL) == 0 && HasMoments(memory, 1, 0.5, 1.0 / 12));
  EXPECT(cudaD_binarize_probs(memory, d, memory, kSide, source, NULL) == 0 &&
         HasMoments(memory, 1, 0.5, 0.25));
  EXPECT(cudaD_gauss_rand(memory, d, source, NULL) == 0 && HasMoments(memory, 1, 0, 1));
  EXPECT(cudaD_add_gauss_noise(memory, d, 1, source, NULL) == 0 && HasMoments(memory, 1, 0, 2));
  EXPECT(cudaD_vec_gauss_rand(memory, kCount, source, NULL) == 0 && HasMoments(memory, 1, 0, 1));
}

static int TestFills(void) {
  const MatrixDim one = {1, 1, 1};
  void *memory = NULL, *states = NULL;
  CuRandSource source;
  if (cudaMalloc(&memory, sizeof doubles) != 0) return NoGpu();
  EXPECT(cudaMalloc(&states, sizeof(unsigned int) * 4 * 1024) == 0);

  /* The first word of Philox for seed 0 is a published known answer. */
  EXPECT(cuda_rand_seed_philox(&source, 0, 0) == 0);
  EXPECT(cudaF_rand(memory, one, &source, NULL) == 0);
  EXPECT(cudaMemcpy(floats, memory, sizeof(float), kDeviceToHost) == 0);
  EXPECT(floats[0] == ((0x6627e8d5U >> 9) + 0.5) / (1 << 23));
  TestEveryFill(memory, &source);

  EXPECT(cuda_rand_seed_tausworthe(&source, 1, 2, states, 1024, NULL) == 0);
  TestEveryFill(memory, &source);
  EXPECT(cudaFree(memory) == 0 && cudaFree(states) == 0);
  return failures;
}

#else

static int TestFills(void) { return NoGpu(); }

#endif

int main(int argc, char** argv) {
  return argc > 1 && strcmp(argv[1], "fills") == 0 ? TestFills() : TestArguments();
}
