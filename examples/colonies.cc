// How many colonies die out, if each starts as one cell and a cell leaves 1.5 others on average?
// This needs only the headers: c++ -std=c++17 -O2 -I. examples/colonies.cc
#include <cmath>
#include <cstdio>

#include "cudamatrix/cu-rand-kernel.h"

using namespace kaldi;

int main() {
  constexpr int kColonies = 1000000, kGenerations = 25;
  constexpr double kOffspring = 1.5;
  int extinct = 0;
  for (int colony = 0; colony < kColonies; ++colony) {
    double cells = 1;
    for (int generation = 0; generation < kGenerations && cells > 0; ++generation) {
      RandStream rng(/*seed=*/0, generation, colony);
      cells = sample::Poisson(&rng, kOffspring * cells);
    }
    extinct += cells == 0 ? 1 : 0;
  }
  double chance = 0;
  for (int generation = 0; generation < kGenerations; ++generation)
    chance = std::exp(kOffspring * (chance - 1));
  std::printf("%d of %d colonies died out, where theory expects %.0f.\n", extinct, kColonies,
              chance * kColonies);
  return 0;
}
