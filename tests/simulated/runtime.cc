// The linker sends each call of cudaName to __wrap_cudaName here.
#include "tests/simulated/runtime.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

namespace kaldi::test::simulated {
namespace {

/// For each stream, how much of its work comes first.
struct Clock : std::map<int, int> {
  void Join(const Clock& other) {
    for (const auto& [stream, count] : other) (*this)[stream] = std::max((*this)[stream], count);
  }
  bool Covers(Mark mark) const { return contains(mark.stream) && at(mark.stream) >= mark.count; }
};

using Graph = std::vector<std::function<void()>>;  // What it lets go of at its end.

struct Stream {
  int number, card;
  Clock clock = {};
  Graph* capture = nullptr;
  bool is_destroyed = false;
};

struct Allocation {
  int card;
  size_t bytes;
  std::optional<Clock> freed_at = {};
};

struct State {
  std::recursive_mutex mutex;
  pid_t process = getpid();
  int streams = 0, captures = 0;
  unsigned long long last_capture = 0;
  Clock finished;  ///< What the host has waited for.
  std::vector<Stream*> all_streams;
  std::map<const void*, Allocation> allocations;
  Launch last_launch{};
  std::vector<std::string> calls;
};
State& state = *new State;
thread_local int current_card = 0;
thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

Stream* MakeStream() {
  return state.all_streams.emplace_back(new Stream{state.streams++, current_card});
}

Stream& Find(cudaStream_t handle) {
  thread_local Stream* own[2] = {};
  if (handle == cudaStreamPerThread && own[current_card] == nullptr)
    own[current_card] = MakeStream();
  Stream& stream =
      handle == cudaStreamPerThread ? *own[current_card] : *reinterpret_cast<Stream*>(handle);
  EXPECT_FALSE(stream.is_destroyed);
  EXPECT_EQ(stream.card, current_card) << "the stream is another card's";
  stream.clock.Join(state.finished);
  return stream;
}

size_t BytesInUse() {
  size_t bytes = 0;
  for (const auto& [memory, allocation] : state.allocations) {
    if (allocation.card == current_card && !allocation.freed_at) bytes += allocation.bytes;
  }
  return bytes;
}

enum Traits { kPlain = 0, kNoted = 1, kRuinsCaptures = 2 };

template <class Work>
cudaError_t Call(const char* name, int traits, const Work& work) {
  if (getpid() != state.process) std::abort();  // A forked child may make no call.
  const std::lock_guard lock(state.mutex);
  if ((traits & kNoted) != 0) state.calls.emplace_back(name);
  if ((traits & kRuinsCaptures) != 0 && state.captures > 0) {
    EXPECT_EQ(capture_mode, cudaStreamCaptureModeRelaxed) << name;
  }
  if constexpr (std::is_void_v<decltype(work())>) {
    work();
    return cudaSuccess;
  } else {
    return work();
  }
}

Stream& Uncaptured(cudaStream_t handle) {
  EXPECT_EQ(Find(handle).capture, nullptr);
  return Find(handle);
}

}  // namespace

cudaStream_t NewStream() {
  const std::lock_guard lock(state.mutex);
  return reinterpret_cast<cudaStream_t>(MakeStream());
}

Mark Queue(cudaStream_t handle) {
  const std::lock_guard lock(state.mutex);
  Stream& stream = Find(handle);
  return {stream.number, ++stream.clock[stream.number]};
}

bool Follows(cudaStream_t stream, Mark mark) { return Find(stream).clock.Covers(mark); }
Launch LastLaunch() { return state.last_launch; }
bool IsFreed(const void* memory) { return state.allocations.at(memory).freed_at.has_value(); }

bool IsFreedAfter(const void* memory, Mark mark) {
  return state.allocations.at(memory).freed_at.value_or(Clock()).Covers(mark);
}

void BeginCapture(cudaStream_t stream) {
  Find(stream).capture = new Graph;
  ++state.captures;
  ++state.last_capture;
}

cudaGraph_t EndCapture(cudaStream_t stream) {
  --state.captures;
  return reinterpret_cast<cudaGraph_t>(std::exchange(Find(stream).capture, nullptr));
}

void DestroyGraph(cudaGraph_t handle) {
  const std::unique_ptr<Graph> graph(reinterpret_cast<Graph*>(handle));
  for (const auto& let_go : *graph) let_go();
}

std::vector<std::string> TakeCalls() { return std::exchange(state.calls, {}); }

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)
// With two steps, a name that CUDA 12 defines as name_v2 is replaced first.
#define SIMULATE(...) DEFINE_WRAPPER(__VA_ARGS__)
#define DEFINE_WRAPPER(name, parameters, traits, ...) \
  extern "C" cudaError_t __wrap_##name parameters {   \
    return Call(#name, traits, [&] { __VA_ARGS__; }); \
  }

SIMULATE(cudaGetDeviceCount, (int* count), kPlain, *count = 2)
SIMULATE(cudaGetDevice, (int* card), kPlain, *card = current_card)
SIMULATE(cudaSetDevice, (int card), kPlain, current_card = card)
SIMULATE(cudaGetLastError, (), kPlain, )
SIMULATE(cudaPeekAtLastError, (), kPlain, )
SIMULATE(cudaGetDeviceProperties, (cudaDeviceProp * facts, int), kPlain,
         std::strcpy(facts->name, "simulated"))
SIMULATE(cudaDeviceGetAttribute, (int* value, cudaDeviceAttr attribute, int card), kPlain,
         *value = attribute == cudaDevAttrIntegrated ? card : 1 << 20)
SIMULATE(cudaFuncGetAttributes, (cudaFuncAttributes * facts, const void*), kPlain,
         facts->ptxVersion = current_card == 0 ? 90 : 75)
SIMULATE(cudaLaunchKernelExC, (const cudaLaunchConfig_t* config, const void*, void**), kPlain,
         EXPECT_EQ(config->numAttrs, current_card == 0 ? 1 : 0) << "only Hopper starts early";
         Queue(config->stream); state.last_launch = {current_card, config->stream})
SIMULATE(cudaThreadExchangeStreamCaptureMode, (cudaStreamCaptureMode * mode), kPlain,
         std::swap(*mode, capture_mode))

SIMULATE(cudaMemGetInfo, (size_t * free, size_t* total), kPlain, *free = kFreeBytes,
         *total = kTotalBytes)
SIMULATE(cudaMemPoolCreate, (cudaMemPool_t*, const cudaMemPoolProps* pool), kRuinsCaptures,
         EXPECT_EQ(pool->location.id, current_card))
SIMULATE(cudaMemPoolSetAttribute, (cudaMemPool_t, cudaMemPoolAttr, void*), kPlain, )
SIMULATE(cudaMemPoolGetAttribute, (cudaMemPool_t, cudaMemPoolAttr, uint64_t* value), kPlain,
         *value = BytesInUse())
SIMULATE(cudaMemPoolTrimTo, (cudaMemPool_t, size_t), kRuinsCaptures, )
SIMULATE(cudaMallocFromPoolAsync, (void** memory, size_t bytes, cudaMemPool_t, cudaStream_t stream),
         kRuinsCaptures, Uncaptured(stream);
         if (BytesInUse() + bytes > kTotalBytes) return cudaErrorMemoryAllocation;
         state.allocations[*memory = std::calloc(bytes, 1)] = {current_card, bytes};
         return cudaSuccess)
SIMULATE(cudaFreeAsync, (void* memory, cudaStream_t stream), kRuinsCaptures,
         EXPECT_FALSE(IsFreed(memory));
         EXPECT_EQ(state.allocations.at(memory).card, current_card);
         state.allocations.at(memory).freed_at = Uncaptured(stream).clock)
SIMULATE(cudaMallocHost, (void** memory, size_t bytes), kRuinsCaptures,
         state.allocations[*memory = std::calloc(bytes, 1)] = {-1, bytes})
SIMULATE(cudaFreeHost, (void* memory), kNoted | kRuinsCaptures,
         state.allocations.at(memory).freed_at = state.finished)
SIMULATE(cudaPointerGetAttributes, (cudaPointerAttributes * facts, const void* memory), kPlain,
         const auto found = state.allocations.find(memory);
         if (found == state.allocations.end()) return; facts->type = cudaMemoryTypeDevice;
         facts->device = found->second.card)
SIMULATE(cudaMemsetAsync, (void* to, int byte, size_t bytes, cudaStream_t stream), kPlain,
         Queue(stream);
         std::memset(to, byte, bytes))
SIMULATE(cudaMemcpyAsync,
         (void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t stream), kNoted,
         Queue(stream);
         std::memcpy(to, from, bytes))
SIMULATE(cudaMemcpyPeerAsync,
         (void* to, int to_card, const void* from, int from_card, size_t bytes,
          cudaStream_t stream),
         kNoted, EXPECT_EQ(state.allocations.at(to).card, to_card);
         EXPECT_EQ(state.allocations.at(from).card, from_card); Queue(stream);
         std::memcpy(to, from, bytes))

SIMULATE(cudaStreamCreateWithFlags, (cudaStream_t * stream, unsigned), kPlain,
         *stream = NewStream())
SIMULATE(cudaStreamDestroy, (cudaStream_t stream), kPlain, Find(stream).is_destroyed = true)
SIMULATE(cudaStreamQuery, (cudaStream_t stream), kNoted | kRuinsCaptures, Uncaptured(stream);
         return cudaErrorNotReady)
SIMULATE(cudaStreamSynchronize, (cudaStream_t stream), kNoted | kRuinsCaptures,
         state.finished.Join(Uncaptured(stream).clock))
SIMULATE(cudaDeviceSynchronize, (), kNoted,
         for (const Stream* stream
              : state.all_streams) state.finished.Join(stream->clock))
SIMULATE(cudaEventCreateWithFlags, (cudaEvent_t * event, unsigned), kPlain,
         *event = reinterpret_cast<cudaEvent_t>(new Clock))
SIMULATE(cudaEventDestroy, (cudaEvent_t event), kPlain, delete reinterpret_cast<Clock*>(event))
SIMULATE(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), kNoted,
         *reinterpret_cast<Clock*>(event) = Uncaptured(stream).clock)
SIMULATE(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned), kNoted,
         Uncaptured(stream).clock.Join(*reinterpret_cast<Clock*>(event)))

SIMULATE(cudaStreamIsCapturing, (cudaStream_t stream, cudaStreamCaptureStatus* status), kPlain,
         *status = Find(stream).capture ? cudaStreamCaptureStatusActive
                                        : cudaStreamCaptureStatusNone)
SIMULATE(cudaStreamGetCaptureInfo,
         (cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
          cudaGraph_t* graph),
         kPlain, cudaStreamIsCapturing(stream, status);
         *id = state.last_capture; *graph = reinterpret_cast<cudaGraph_t>(Find(stream).capture))
SIMULATE(cudaUserObjectCreate,
         (cudaUserObject_t * object, void* held, cudaHostFn_t let_go, unsigned, unsigned), kPlain,
         *object = reinterpret_cast<cudaUserObject_t>(new Graph{[=] { let_go(held); }}))
SIMULATE(cudaGraphRetainUserObject,
         (cudaGraph_t graph, cudaUserObject_t object, unsigned, unsigned), kPlain,
         const std::unique_ptr<Graph> moved(reinterpret_cast<Graph*>(object));
         reinterpret_cast<Graph*>(graph)->push_back(moved->front()))
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)

}  // namespace kaldi::test::simulated
