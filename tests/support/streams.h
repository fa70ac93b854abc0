// A caller's own streams and graphs.
#pragma once

#include <cuda_runtime_api.h>

#include <future>
#include <memory>

#include "tests/support/support.h"

namespace kaldi::test {

inline void Check(int status) {
  if (status != 0) KALDI_ERR << "a call to CUDA or its libraries failed with status " << status;
}

inline auto NewStream() {
  cudaStream_t stream = nullptr;
  Check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>(stream, cudaStreamDestroy);
}

/// What `work` queues on `stream`.
class Graph {
 public:
  Graph(cudaStream_t stream, const std::function<void()>& work) : stream_(stream) {
    Check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT_NO_THROW(work());
    Check(cudaStreamEndCapture(stream, &graph_));
    Check(cudaGraphInstantiate(&executable_, graph_, 0));
  }
  ~Graph() {
    cudaGraphExecDestroy(executable_);
    cudaGraphDestroy(graph_);
  }

  size_t Nodes() const {
    size_t count = 0;
    Check(cudaGraphGetNodes(graph_, nullptr, &count));
    return count;
  }
  /// Whether CUDA can clone it, and instantiate it a second time.
  bool CanBeCopied() const {
    cudaGraph_t clone = nullptr;
    cudaGraphExec_t second = nullptr;
    const bool clones = cudaGraphClone(&clone, graph_) == cudaSuccess;
    const bool instantiates = cudaGraphInstantiate(&second, graph_, 0) == cudaSuccess;
    if (clones) cudaGraphDestroy(clone);
    if (instantiates) cudaGraphExecDestroy(second);
    return clones && instantiates;
  }
  void Replay() const {
    Check(cudaGraphLaunch(executable_, stream_));
    Check(cudaStreamSynchronize(stream_));
  }

 private:
  cudaStream_t stream_;
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t executable_ = nullptr;
};

/// Holds up a stream until it is opened. Whatever waits for the stream meanwhile would hang, so
/// after some seconds the gate gives way, and the test fails.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) : stream_(stream) {
    const cudaHostFn_t hold = [](void* self) {
      Gate& gate = *static_cast<Gate*>(self);
      gate.gave_way_ = gate.opened_.wait_for(std::chrono::seconds(10)) != std::future_status::ready;
    };
    Check(cudaLaunchHostFunc(stream, hold, this));
  }
  ~Gate() {
    opener_.set_value();
    cudaStreamSynchronize(stream_);
    EXPECT_FALSE(gave_way_) << "something waited for a stream that it has no part in";
  }

 private:
  cudaStream_t stream_;
  std::promise<void> opener_;
  std::future<void> opened_ = opener_.get_future();
  bool gave_way_ = false;
};

}  // namespace kaldi::test
