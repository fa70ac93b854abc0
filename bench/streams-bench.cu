// Two pieces of work that each keep one multiprocessor busy, in turn and side by side.
#include <cuda_runtime_api.h>

#include <array>
#include <memory>
#include <thread>

#include "bench/cases.h"
#include "cudamatrix/cu-functor.h"

namespace kaldi::bench {
namespace {

struct LogisticMap {
  CUMATRIX_HOST_DEVICE void operator()(float& x) const {
    for (int i = 0; i < 200000; ++i) x = 3.9F * x * (1 - x);
  }
};

struct Piece {
  Piece() {
    Check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    x.SetRandUniform();
  }
  ~Piece() { cudaStreamDestroy(stream); }

  void Run() {
    for (int i = 0; i < 10; ++i) cu::Map(LogisticMap{}, cu::Update(&x));
  }

  CuMatrix<float> x{1, 128};
  cudaStream_t stream = nullptr;
};
using Pieces = std::array<Piece, 2>;

void AddWay(const std::string& name, void (*run)(Pieces&)) {
  AddCase("streams/two runs/" + name, 1, [run] {
    SelectGpu();
    const auto pieces = std::make_shared<Pieces>();
    SynchronizeGpu();
    return [=] { run(*pieces); };
  });
}

const bool kAreAdded = [] {
  AddWay("one stream", [](Pieces& pieces) {
    for (Piece& piece : pieces) piece.Run();
  });
  AddWay("two scopes", [](Pieces& pieces) {
    for (Piece& piece : pieces) {
      const CuScope scope(piece.x.GpuId(), piece.stream);
      piece.Run();
    }
    for (const Piece& piece : pieces) Check(cudaStreamSynchronize(piece.stream));
  });
  AddWay("two threads", [](Pieces& pieces) {
    const std::jthread other([&] { pieces[0].Run(); });
    pieces[1].Run();
  });
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
