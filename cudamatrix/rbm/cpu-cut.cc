// Cuts weights into whole steps, for cpu-packed.h.
#include <vector>

#include "cudamatrix/rbm/cpu-sums.h"

namespace kaldi::internal::rbm {
namespace {

/// Turns a unit's weights into its steps.
void CutUnit(const CutLayer& layer, int32 unit, const float* weights, int32* steps) {
  const int32 depth = unit < layer.units ? layer.depth : 0;
  int32 largest = 0;
  for (int32 i = 0; i < depth; ++i) largest = std::max(largest, SizeOf(weights[i]));
  Cut cut(largest);
  while (true) {
    Survey survey;
    for (int32 i = 0; i < depth; ++i) survey.Add(cut, weights[i]);
    if (!survey.CallsForAnotherCut(cut, depth)) break;
    cut = Cut(survey.largest_far);
  }
  for (int32 i = 0; i < depth; ++i) steps[i] = cut.StepsOf(weights[i]);
  layer.TakeScale(unit, cut, cut.limit < largest);
  if (cut.limit == largest) return;
  int32* const list = layer.OutliersOf(unit);
  list[0] = 0;
  for (int32 i = 0; i < depth; ++i) {
    if (SizeOf(weights[i]) > cut.limit) list[++list[0]] = i;
  }
}

void CutStrip(const CutLayer& layer, int32 strip) {
  const int32 first = strip * kStripUnits, count = std::min(kStripUnits, layer.units - first);
  const int64 depth = int64{layer.DepthWords()} * kWordUnits, pitch = depth + 16;
  std::vector<float> turned(layer.depth_stride == 1 ? 0 : kStripUnits * pitch);
  for (int32 place = 0; place < layer.depth && !turned.empty(); ++place) {
    for (int32 n = 0; n < count; ++n) turned[n * pitch + place] = *layer.Weight(first + n, place);
  }
  std::vector<int32> steps(kStripUnits * pitch);
  for (int32 n = 0; n < kStripUnits; ++n) {
    const float* weights =
        turned.empty() ? layer.Weight(std::min(first + n, layer.units - 1), 0) : &turned[n * pitch];
    CutUnit(layer, first + n, weights, &steps[n * pitch]);
  }
  int32* line = StripOf(layer, strip);
  for (int64 place = 0; place < depth; ++place, line += kStripUnits) {
    for (int32 n = 0; n < kStripUnits; ++n) line[n] = steps[n * pitch + place];
  }
}

}  // namespace

void CutWeights(Cpu /*backend*/, const CutLayer& hidden, const CutLayer& visible) {
  const int32 first = hidden.Words() * kWordStrips, second = visible.Words() * kWordStrips;
  cpu::ForEachTask(int64{hidden.units} * hidden.depth, first + second, [&](int64 task) {
    const auto strip = static_cast<int32>(task);
    CutStrip(strip < first ? hidden : visible, strip < first ? strip : strip - first);
  });
}

}  // namespace kaldi::internal::rbm
