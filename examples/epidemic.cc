// An epidemic in each of a million villages, with two binomials per village per day, drawn inside a
// kernel. nvcc (-x cu) compiles it for the GPU too, and both devices print the same.
#include <cmath>
#include <iostream>

#include "base/portable-math.h"
#include "cudamatrix/cu-matrix-lib.h"
#include "cudamatrix/cu-rand-kernel.h"
#include "util/parse-options.h"

using namespace kaldi;

struct Epidemic {
  uint64 seed = 0;
  int32 villages = 1 << 20, people = 200, first_cases = 2;
  double contacts = 0.6, recovery = 0.25;

  void Check() const {
    if (villages < 1 || first_cases < 1 || first_cases > people || people > 1 << 24)
      KALDI_ERR << "there must be a village, and 1 <= --first-cases <= --people <= 2^24";
    if (!(std::isfinite(contacts) && contacts >= 0 && recovery >= 0 && recovery <= 1))
      KALDI_ERR << "--contacts must be 0 or more, and --recovery from 0 to 1";
  }

  CUMATRIX_HOST_DEVICE void LiveOneDay(int32 day, int32 village, float* susceptible,
                                       float* infected) const {
    RandStream rng(seed, day, village);
    // Unlike std::exp, this has the same bits on both devices.
    const double escape = portable::Exp(-contacts * infected[village] / people);
    const double caught = sample::Binomial(&rng, susceptible[village], 1 - escape);
    const double recovered = sample::Binomial(&rng, infected[village], recovery);
    susceptible[village] -= static_cast<float>(caught);
    infected[village] += static_cast<float>(caught - recovered);
  }
};

#ifdef __CUDACC__
__global__ void DayKernel(Epidemic epidemic, int32 day, float* susceptible, float* infected) {
  const uint32 village = blockIdx.x * blockDim.x + threadIdx.x;
  if (village < static_cast<uint32>(epidemic.villages))
    epidemic.LiveOneDay(day, village, susceptible, infected);
}
#endif

void LiveOneDay(const Epidemic& epidemic, int32 day, float* susceptible, float* infected) {
#ifdef __CUDACC__
  if (CuDevice::Instantiate().Enabled()) {
    DayKernel<<<(epidemic.villages - 1) / 256 + 1, 256, 0, CuDevice::Instantiate().Stream()>>>(
        epidemic, day, susceptible, infected);
    if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess)
      KALDI_ERR << cudaGetErrorString(status);
    return;
  }
#endif
  for (int32 village = 0; village < epidemic.villages; ++village)
    epidemic.LiveOneDay(day, village, susceptible, infected);
}

int main(int argc, char** argv) try {
  ParseOptions options("Prints the mean village of a stochastic epidemic, day by day, as CSV.\n");
  Epidemic epidemic;
  int32 days = 40;
  std::string use_gpu = "optional";
  options.Register("seed", &epidemic.seed, "The same seed gives the same output");
  options.Register("villages", &epidemic.villages, "Number of villages, which do not meet");
  options.Register("people", &epidemic.people, "People in each, up to 2^24");
  options.Register("first-cases", &epidemic.first_cases, "Those infected on day 0");
  options.Register("contacts", &epidemic.contacts, "Contacts that can infect, per case and day");
  options.Register("recovery", &epidemic.recovery, "A case's daily chance of recovery");
  options.Register("days", &days, "Number of days");
  options.Register("use-gpu", &use_gpu, "yes, no or optional");
  options.Read(argc, argv);
  epidemic.Check();

  CuDevice::Instantiate().SelectGpuId(use_gpu);
  CuVector<float> susceptible(epidemic.villages), infected(epidemic.villages);
  susceptible.Set(static_cast<float>(epidemic.people - epidemic.first_cases));
  infected.Set(static_cast<float>(epidemic.first_cases));
  std::cout << "day,susceptible,infected\n";
  for (int32 day = 1; day <= days; ++day) {
    LiveOneDay(epidemic, day, susceptible.Data(), infected.Data());
    std::cout << day << ',' << double{susceptible.Sum()} / epidemic.villages << ','
              << double{infected.Sum()} / epidemic.villages << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
