#include "cudamatrix/gpu/this-thread.h"

#include <list>
#include <utility>

#include "base/kaldi-error.h"
#include "base/per-thread.h"
#include "cudamatrix/gpu/gpu-device.h"
#include "cudamatrix/gpu/index-faults.h"

namespace kaldi::internal::gpu {
namespace {

/// Runs a destructor's work, whose failure can only be logged.
template <class Work>
void CleanUp(const Work& work) noexcept {
  try {
    if (!IsForkedChild()) work();
  } catch (const KaldiFatalError& error) {
    error.Dismiss();
    KALDI_WARN << error.what();
  }
}

/// Returns the card that was current, or -1 if that was already `gpu`'s.
int SwitchTo(const GpuDevice& gpu) {
  if (IsForkedChild()) CUMATRIX_THROW_AS(GpuError) << gpu.Name() << " cannot be used: " << kForked;
  int current = -1;
  Check(cudaGetDevice(&current), "asking for the current device");
  if (current == gpu.ItsCard().Ordinal()) return -1;
  Check(cudaSetDevice(gpu.ItsCard().Ordinal()), "changing the current device");
  return current;
}

void SwitchBack(int card) {
  if (card >= 0 && !IsForkedChild() && cudaSetDevice(card) != cudaSuccess) cudaGetLastError();
}

/// What a thread has on one GPU.
struct Tenancy {
  StreamChoice by_default;
  std::unique_ptr<Handles> handles;
};

class Tenancies;
class StreamScope;
thread_local Tenancies* tenancies = nullptr;
thread_local const StreamScope* innermost = nullptr;
thread_local const GpuDevice* active = nullptr;

class Tenancies {
 public:
  Tenancies() { tenancies = this; }

  // Whoever joins the thread may then use what it computed.
  ~Tenancies() {
    for (Tenancy& tenancy : all) {
      const GpuDevice& gpu = *tenancy.by_default.gpu;
      if (IsForkedChild()) {
        [[maybe_unused]] const Handles* const unusable = tenancy.handles.release();
        continue;
      }
      try {
        const ActiveGpu on_gpu(gpu);
        const RelaxedCapture relaxed;
        cudaStreamSynchronize(cudaStreamPerThread);
      } catch (const KaldiFatalError& error) {
        error.Dismiss();
        KALDI_VLOG(1) << error.what();  // CUDA has shut down, so there is nothing to wait for.
      }
      tenancy.by_default.queue->Leave(nullptr);
      gpu.TakeBack(std::move(tenancy.handles));
    }
    if (!IsForkedChild()) ReleasePlaceForIndexFaults();
    tenancies = nullptr;
  }

  std::list<Tenancy> all;
};

Tenancy& TenancyOn(const GpuDevice& gpu) {
  std::list<Tenancy>& all = PerThread([] { return std::make_unique<Tenancies>(); })->all;
  for (Tenancy& tenancy : all) {
    if (tenancy.by_default.gpu == &gpu) return tenancy;
  }
  auto queue = std::make_shared<Queue>();
  queue->Enter();
  return all.emplace_back(Tenancy{{&gpu, cudaStreamPerThread, std::move(queue)}, nullptr});
}

class StreamScope : public Scope {
 public:
  explicit StreamScope(StreamChoice chosen) : choice(std::move(chosen)) { innermost = this; }
  ~StreamScope() override { innermost = outer; }

  const StreamChoice choice;
  const StreamScope* const outer = innermost;
};

/// It records no event unless memory that it allocated outlives it.
class UnorderedScope final : public StreamScope {
 public:
  UnorderedScope(StreamChoice chosen, int card_to_restore)
      : StreamScope(std::move(chosen)), card_to_restore_(card_to_restore) {
    choice.queue->Enter();
  }
  ~UnorderedScope() override {
    CleanUp([this] {
      SwitchTo(*choice.gpu);
      const bool is_remembered = choice.queue.use_count() > 1;
      const bool is_callers_stream = choice.queue != TenancyOn(*choice.gpu).by_default.queue;
      choice.queue->Leave(is_remembered && is_callers_stream ? &choice.stream : nullptr);
    });
    SwitchBack(card_to_restore_);
  }

 private:
  int card_to_restore_;
};

/// Its stream takes its turn in the queue of the one before.
class OrderedScope final : public StreamScope {
 public:
  OrderedScope(const StreamChoice& before, cudaStream_t stream)
      : StreamScope({before.gpu, stream, before.queue}), before_(before.stream) {
    OrderStreams(before_, stream);
  }
  ~OrderedScope() override {
    CleanUp([this] {
      const ActiveGpu on_gpu(*choice.gpu);
      OrderStreams(choice.stream, before_);
    });
  }

 private:
  cudaStream_t before_;
};

template <class Matches>
const StreamChoice* FindChoice(const Matches& matches) {
  for (const StreamScope* scope = innermost; scope != nullptr; scope = scope->outer) {
    if (matches(scope->choice)) return &scope->choice;
  }
  if (tenancies == nullptr) return nullptr;
  for (const Tenancy& tenancy : tenancies->all) {
    if (matches(tenancy.by_default)) return &tenancy.by_default;
  }
  return nullptr;
}

}  // namespace

ActiveGpu::ActiveGpu(const Device& gpu) : outer_(active) {
  if (active == &gpu) return;
  const int before = SwitchTo(AsGpu(gpu));
  if (before >= 0 && (active != nullptr || &gpu != SelectedGpu() || &gpu != CurrentGpu()))
    card_to_restore_ = before;  // Only the selected GPU stays current.
  active = &AsGpu(gpu);
}

ActiveGpu::~ActiveGpu() {
  SwitchBack(card_to_restore_);
  active = static_cast<const GpuDevice*>(outer_);
}

const GpuDevice* ActiveOrNull() { return active; }

const Device& ActiveDevice() {
  KALDI_ASSERT(active != nullptr);
  return *active;
}

const GpuDevice* ScopedGpu() { return innermost == nullptr ? nullptr : innermost->choice.gpu; }

const StreamChoice* ChoiceIfAny(const GpuDevice& gpu) {
  return FindChoice([&gpu](const StreamChoice& choice) { return choice.gpu == &gpu; });
}

const StreamChoice* ChoiceWith(const Queue& queue) {
  return FindChoice([&queue](const StreamChoice& choice) { return choice.queue.get() == &queue; });
}

const StreamChoice& ChoiceOn(const GpuDevice& gpu) {
  const StreamChoice* known = ChoiceIfAny(gpu);
  const StreamChoice& choice = known != nullptr ? *known : TenancyOn(gpu).by_default;
  choice.queue->SetIdle(false);
  return choice;
}

CuStream CurrentStream() { return ChoiceOn(AsGpu(ActiveDevice())).stream; }

void AwaitStream() {
  const GpuDevice& gpu = AsGpu(ActiveDevice());
  const StreamChoice& choice = ChoiceOn(gpu);
  const RelaxedCapture relaxed;
  Check(cudaStreamSynchronize(choice.stream), "waiting for the GPU");
  if (choice.queue == TenancyOn(gpu).by_default.queue) choice.queue->SetIdle(true);
}

void SynchronizeAll() {
  if (IsForkedChild()) return;
  if (const Device* current = CurrentGpu()) TenancyOn(AsGpu(*current));
  if (tenancies == nullptr) return;
  for (const Tenancy& tenancy : tenancies->all) {
    CheckNotCapturing(*tenancy.by_default.gpu, "SynchronizeGpu");
    tenancy.by_default.gpu->Synchronize();
  }
}

Handles& OwnHandles() {
  const GpuDevice& gpu = AsGpu(ActiveDevice());
  Tenancy& tenancy = TenancyOn(gpu);
  if (!tenancy.handles) tenancy.handles = gpu.LendHandles();
  return *tenancy.handles;
}

CuStream StreamPerThread() { return cudaStreamPerThread; }

std::unique_ptr<Scope> OpenScope(const Device& device, CuStream stream) {
  const GpuDevice& gpu = AsGpu(device);
  const int before = SwitchTo(gpu);
  const StreamChoice& by_default = TenancyOn(gpu).by_default;
  auto queue = stream == by_default.stream ? by_default.queue : gpu.QueueOf(stream);
  // An ordered scope may have moved that queue to another stream.
  if (const StreamChoice* use = ChoiceWith(*queue); use != nullptr && use->stream != stream)
    queue = std::make_shared<Queue>();
  return std::make_unique<UnorderedScope>(StreamChoice{&gpu, stream, std::move(queue)},
                                          before >= 0 ? before : gpu.ItsCard().Ordinal());
}

std::unique_ptr<Scope> OpenOrderedScope(const Device& gpu, CuStream stream) {
  const ActiveGpu on_gpu(gpu);
  return std::make_unique<OrderedScope>(ChoiceOn(AsGpu(gpu)), stream);
}

void RunOnSideStream(const std::function<void()>& work) {
  const RelaxedCapture relaxed;
  cudaStream_t stream = nullptr;
  Check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  const std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> owner(stream, cudaStreamDestroy);
  // The queue is never entered, so afterwards it counts as finished.
  const StreamScope side({&AsGpu(ActiveDevice()), stream, std::make_shared<Queue>()});
  work();
  Check(cudaStreamSynchronize(stream), "waiting for a stream");
}

}  // namespace kaldi::internal::gpu
