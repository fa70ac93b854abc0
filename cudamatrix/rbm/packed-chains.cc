#include "cudamatrix/rbm/packed-chains.h"

#include "matrix/random/generator.h"

namespace kaldi::internal::rbm {
namespace {

constexpr const char* kCall = "an RBM's packed layer";

/// Only a GPU has packed chains, as Suit() has made sure.
template <class Work>
void OnGpuOf(const Rbm& model, const Work& work) {
  OnDevice(
      {SpanOf(model.Weights()), kCall}, [] { KALDI_ASSERT(false); }, work);
}

int32 WordsFor(int32 rows, int32 units) {
  const int64 words = RoundUp(rows, gpu::kPackedTile) * RoundUp(units, gpu::kPackedTile) / 32;
  CheckLength("the chains' bits", words);
  return static_cast<int32>(words);
}

}  // namespace

bool PackedChains::Suit(const Rbm& model) {
  const Span<float>& weights = SpanOf(model.Weights());
  return model.IsBinary() && !weights.Empty() &&
         TryOnGpu({weights, kCall}, [&] { return gpu::FitsPackedChains(weights); });
}

bool PackedChains::Pack(const Rbm& model, const States& visible) {
  rows_ = visible.NumRows();
  visible_.Resize(WordsFor(rows_, model.NumVisible()), kUndefined);
  hidden_.Resize(WordsFor(rows_, model.NumHidden()));
  CuArray<int32> is_grey(1);
  OnGpuOf(model, [&] { gpu::PackStates(SpanOf(visible), visible_.Data(), is_grey.Data()); });
  int32 answer = 0;
  is_grey.CopyToHost(&answer);
  return answer == 0;
}

void PackedChains::Draw(const Rbm& model, Layer layer, CuRand<float>* rand, States* states,
                        const gpu::Annealing* annealing, States* activations) {
  const bool is_hidden = layer == Layer::kHidden;
  const gpu::PackedDraw draw{BernoulliLayerOf(model, layer),
                             rows_,
                             (is_hidden ? visible_ : hidden_).Data(),
                             (is_hidden ? hidden_ : visible_).Data(),
                             states != nullptr ? SpanOf(*states) : Span<float>{},
                             activations != nullptr ? SpanOf(*activations) : Span<float>{}};
  GeneratorOf(rand).Next(draw.layer.weights.device, int64{rows_} * draw.layer.Units(),
                         [&](const RandomSource& source) {
                           OnGpuOf(model, [&] { gpu::DrawPacked(draw, source, annealing); });
                         });
}

}  // namespace kaldi::internal::rbm
