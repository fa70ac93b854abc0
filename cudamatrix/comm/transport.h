// The few calls of MPI that the ranks need. It uses nothing of the library, so that a module that
// is loaded at run time, or mpi4py, can supply them.
#pragma once

#include <vector>

#include "base/kaldi-types.h"

namespace kaldi::internal::comm {

/// It has a communicator that nobody else uses.
class Transport {
 public:
  Transport(int32 own_rank, int32 num_ranks) : rank(own_rank), size(num_ranks) {}
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  // These return at once, and their memory is in use until IsDone.
  /// MPI_Iallreduce, in place.
  virtual void StartSum(int64* words, int32 count) = 0;
  /// MPI_Iallgatherv, in place.
  virtual void StartGather(char* bytes, const std::vector<int32>& counts,
                           const std::vector<int32>& offsets) = 0;
  virtual void StartSend(int32 to, const char* bytes, int32 count) = 0;
  virtual void StartReceive(int32 from, char* bytes, int32 count) = 0;
  /// Whether all that was started has ended.
  virtual bool IsDone() = 0;

  // An alarm is an empty message with a tag of its own.
  virtual void SendAlarm(int32 to) = 0;
  virtual bool HasAlarm() = 0;
  virtual void TakeAlarm(int32 from) = 0;

  static constexpr int kDataTag = 0, kAlarmTag = 1;
  const int32 rank, size;
};

}  // namespace kaldi::internal::comm
