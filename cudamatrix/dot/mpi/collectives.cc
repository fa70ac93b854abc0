#include "cudamatrix/dot/mpi/collectives.h"

#include <algorithm>
#include <optional>

#include "base/kaldi-error.h"
#include "cudamatrix/cu-device.h"
#include "cudamatrix/gpu/runtime.h"

namespace kaldi {
namespace internal::dot {
namespace {

/// MPI itself would abort.
void CheckUsable(MPI_Comm comm) {
  int has_begun = 0, has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  if (has_begun == 0 || has_ended != 0)
    CUMATRIX_THROW << "work over ranks must come between MPI_Init and MPI_Finalize";
  if (comm == MPI_COMM_NULL) CUMATRIX_THROW << "the communicator is MPI_COMM_NULL";
}

[[noreturn]] void ThrowOnAllRanks(MPI_Comm comm, const std::optional<std::string>& own,
                                  int64 failures) {
  const int32 size = SizeOf(comm);
  int32 lowest = own ? RankIn(comm) : size;
  CheckMpi(MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT32_T, MPI_MIN, comm));
  const std::string message = TextOfRank(comm, lowest, own.value_or(""));
  if (failures == size) CUMATRIX_THROW << message;
  CUMATRIX_THROW << "on rank " << lowest << " of " << size << ": " << message;
}

}  // namespace

void CheckMpi(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  CUMATRIX_THROW << "MPI failed: " << text.data();
}

int32 RankIn(MPI_Comm comm) {
  CheckUsable(comm);
  int rank = 0;
  CheckMpi(MPI_Comm_rank(comm, &rank));
  return rank;
}

int32 SizeOf(MPI_Comm comm) {
  CheckUsable(comm);
  int size = 0;
  CheckMpi(MPI_Comm_size(comm, &size));
  return size;
}

std::string TextOfRank(MPI_Comm comm, int32 from, std::string own) {
  auto length = static_cast<int32>(own.size());
  CheckMpi(MPI_Bcast(&length, 1, MPI_INT32_T, from, comm));
  own.resize(length);
  CheckMpi(MPI_Bcast(own.data(), length, MPI_CHAR, from, comm));
  return own;
}

}  // namespace internal::dot

ExactAccumulator AccumulateOverRanks(MPI_Comm comm,
                                     const std::function<ExactAccumulator()>& local) {
  using namespace internal::dot;
  CheckUsable(comm);
  ExactAccumulator::Words words{};
  std::optional<std::string> failure;
  try {
    words = local().AsWords();
  } catch (const std::exception& error) {
    failure = error.what();
  } catch (...) {
    failure = "an unknown exception";
  }
  // One more word counts the failures, so that they need no exchange of their own.
  std::array<int64, std::tuple_size_v<ExactAccumulator::Words> + 1> sent{};
  std::copy(words.begin(), words.end(), sent.begin());
  sent.back() = failure ? 1 : 0;
  CheckMpi(MPI_Allreduce(MPI_IN_PLACE, sent.data(), sent.size(), MPI_INT64_T, MPI_SUM, comm));
  if (sent.back() > 0) ThrowOnAllRanks(comm, failure, sent.back());
  std::copy_n(sent.begin(), words.size(), words.begin());
  return ExactAccumulator(words);
}

void RunOnAllRanks(MPI_Comm comm, const std::function<void()>& work) {
  AccumulateOverRanks(comm, [&] {
    work();
    return ExactAccumulator();
  });
}

void SelectGpuByLocalRank(MPI_Comm comm, const std::string& use_gpu) {
  using namespace internal::dot;
  MPI_Comm machine = MPI_COMM_NULL;
  CheckMpi(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, RankIn(comm), MPI_INFO_NULL, &machine));
  const int32 local_rank = RankIn(machine);
  CheckMpi(MPI_Comm_free(&machine));
  RunOnAllRanks(comm, [&] {
    if (use_gpu != "no") internal::gpu::StartAtCard(local_rank);
    CuDevice::Instantiate().SelectGpuId(use_gpu);
  });
}

}  // namespace kaldi
