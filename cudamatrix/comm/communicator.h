// The processes that share a job. With no MPI there is one, and the same code runs.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "base/kaldi-error.h"
#include "cudamatrix/comm/stripes.h"

namespace kaldi {
namespace internal::comm {
class Group;
/// mpi/mpi-communicator.h defines it for an MPI_Comm.
template <class Handle>
struct Adapter;
}  // namespace internal::comm

/// The processes that share a job. Every rank must make each call that takes one, in the same
/// order, and from one thread at a time. Copies stand for the same ranks.
class Communicator {
 public:
  /// This process alone, which needs no MPI.
  Communicator() = default;
  /// The ranks of an `MPI_Comm`, all of which must make this conversion. It needs
  /// `cudamatrix/comm/mpi/mpi-communicator.h`. The library's messages never mix with your own.
  template <class MpiComm, class = decltype(&internal::comm::Adapter<MpiComm>::GroupOf)>
  Communicator(MpiComm comm) : group_(internal::comm::Adapter<MpiComm>::GroupOf(comm)) {}
  explicit Communicator(std::shared_ptr<internal::comm::Group> group) : group_(std::move(group)) {}

  /// This rank's number, from 0.
  int32 Rank() const;
  /// The number of ranks.
  int32 Size() const;
  /// This rank's part of `length` items.
  Stripe OwnStripe(int64 length) const { return StripeOf(length, Rank(), Size()); }

  // Null for a process that is alone.
  friend internal::comm::Group* GroupOf(const Communicator& ranks) { return ranks.group_.get(); }

 private:
  std::shared_ptr<internal::comm::Group> group_;
};

/// # Failures and GPUs

/// Another rank has failed, and this has its message. It is also thrown if the ranks have not made
/// the same calls.
class RankError : public KaldiFatalError {
 public:
  using KaldiFatalError::KaldiFatalError;
};

/// Runs `work`, which may itself use the ranks. If it throws on one rank, the library's work on the
/// others stops within seconds. The rank that failed throws its own exception, and the rest throw a
/// RankError. The ranks can then be used again.
void RunOnAllRanks(const Communicator& ranks, const std::function<void()>& work);

/// Like CuDevice::SelectGpuId, but the ranks on a machine take its GPUs in turn, as the tools do.
/// They share GPUs if there are too few.
void SelectGpuByLocalRank(const Communicator& ranks, const std::string& use_gpu);

}  // namespace kaldi
