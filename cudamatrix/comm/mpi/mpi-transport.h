// It is all in this header and uses nothing of the library, since the tools' module has it too.
#pragma once

#include <mpi.h>

#include <array>
#include <stdexcept>
#include <string>

#include "cudamatrix/comm/transport.h"

namespace kaldi::internal::comm {

inline void CheckMpi(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw std::runtime_error(std::string("MPI failed: ") + text.data());
}

inline bool IsMpiRunning() {
  int has_begun = 0, has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  return has_begun != 0 && has_ended == 0;
}

inline constexpr const char* kMpiIsNotRunning =
    "work over ranks must come between MPI_Init and MPI_Finalize";

// The analyser cannot follow a request into the list that IsDone tests.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)
class MpiTransport : public Transport {
 public:
  explicit MpiTransport(MPI_Comm comm)
      : Transport(Ask(MPI_Comm_rank, comm), Ask(MPI_Comm_size, comm)) {
    CheckMpi(MPI_Comm_dup(comm, &comm_));
  }
  ~MpiTransport() override {
    if (IsMpiRunning()) MPI_Comm_free(&comm_);
  }

  void StartSum(int64* words, int32 count) override {
    // Every exchange starts here, and MPI itself would abort.
    if (!IsMpiRunning()) throw std::runtime_error(kMpiIsNotRunning);
    CheckMpi(MPI_Iallreduce(MPI_IN_PLACE, words, count, MPI_INT64_T, MPI_SUM, comm_, NewRequest()));
  }
  void StartGather(char* bytes, const std::vector<int32>& counts,
                   const std::vector<int32>& offsets) override {
    CheckMpi(MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, bytes, counts.data(), offsets.data(),
                             MPI_BYTE, comm_, NewRequest()));
  }
  void StartSend(int32 to, const char* bytes, int32 count) override {
    CheckMpi(MPI_Isend(bytes, count, MPI_BYTE, to, kDataTag, comm_, NewRequest()));
  }
  void StartReceive(int32 from, char* bytes, int32 count) override {
    CheckMpi(MPI_Irecv(bytes, count, MPI_BYTE, from, kDataTag, comm_, NewRequest()));
  }
  bool IsDone() override {
    for (int is_done = 0; !requests_.empty(); requests_.pop_back()) {
      CheckMpi(MPI_Test(&requests_.back(), &is_done, MPI_STATUS_IGNORE));
      if (is_done == 0) return false;
    }
    return true;
  }

  void SendAlarm(int32 to) override {
    MPI_Request request = MPI_REQUEST_NULL;
    CheckMpi(MPI_Isend(nullptr, 0, MPI_BYTE, to, kAlarmTag, comm_, &request));
    CheckMpi(MPI_Request_free(&request));
  }
  bool HasAlarm() override {
    int has_one = 0;
    CheckMpi(MPI_Iprobe(MPI_ANY_SOURCE, kAlarmTag, comm_, &has_one, MPI_STATUS_IGNORE));
    return has_one != 0;
  }
  void TakeAlarm(int32 from) override {
    CheckMpi(MPI_Recv(nullptr, 0, MPI_BYTE, from, kAlarmTag, comm_, MPI_STATUS_IGNORE));
  }

 private:
  static int32 Ask(int (*question)(MPI_Comm, int*), MPI_Comm comm) {
    int answer = 0;
    CheckMpi(question(comm, &answer));
    return answer;
  }
  MPI_Request* NewRequest() { return &requests_.emplace_back(MPI_REQUEST_NULL); }

  MPI_Comm comm_ = MPI_COMM_NULL;
  std::vector<MPI_Request> requests_;
};
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

}  // namespace kaldi::internal::comm
