// Keeps ranks in step. Every exchange starts with a meeting, which is one small sum of a fixed
// shape. A rank that has failed goes to the next meeting, whatever that is for, and so all learn of
// it, and none is left waiting.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "base/timer.h"
#include "cudamatrix/comm/machine.h"
#include "cudamatrix/comm/transport.h"
#include "cudamatrix/comm/wire.h"

namespace kaldi::internal::comm {

struct Agenda {
  enum Purpose { kEnter, kLeave, kVote, kSum, kTexts, kGather, kExchange };

  Purpose purpose;
  uint64 digest = 0;  ///< Of whatever else the ranks must agree on.
  int64 number = 0;   ///< The meeting gives the sum of these.
};

/// What has come to this rank through MPI.
struct Traffic {
  int64 meetings = 0, bytes_passed = 0, bytes_gathered = 0;
  double seconds_waiting = 0, seconds_moving = 0;  ///< At meetings, and for data.
};

class Group {
 public:
  static constexpr const char* kOutOfStep =
      "the ranks are out of step; each needs the same options and the same input";

  /// Every rank must make it at once.
  explicit Group(std::unique_ptr<Transport> transport);

  int32 Rank() const { return transport_->rank; }
  int32 Size() const { return transport_->size; }
  const PlaceOnMachine& Place() const { return place_; }
  /// Rank 0's clock as it came to the last meeting, in seconds.
  double Clock() const { return clock_; }
  const Traffic& TrafficSoFar() const { return traffic_; }

  /// As RunOnAllRanks.
  void Run(const std::function<void()>& work);
  /// Throws a RankError if a rank has failed, or has another agenda.
  int64 Meet(const Agenda& agenda);
  /// Meets, and gives each rank's text, in order.
  std::vector<std::string> MeetForTexts(const std::string& own);

  // Each of these must follow a meeting, with nothing in between that could throw.
  void Sum(std::span<int64> words);
  /// `bytes` has the parts of all ranks in order, and only this one's is known.
  void Gather(char* bytes, const std::vector<int64>& sizes);
  void Exchange(const std::vector<Packet>& sends, const std::vector<Packet>& receives);

  /// For buffers of the selected device. Every rank must ask at once.
  Wire& WireForBuffers();

 private:
  /// A failure is its kind, in one byte, and then its message.
  int64 Attend(const Agenda& agenda, const std::optional<std::string>& failure);
  /// Returns whether it sent alarms, which it does only if it is impatient.
  bool AwaitOthers(bool is_impatient);
  std::string AgreeOnFailure(const std::string& own, bool has_alarmed);
  std::vector<std::string> GatherTexts(const std::string& own);
  void AwaitData();
  [[noreturn]] void EndInFailure(const std::exception_ptr& thrown, bool was_alarmed);

  const std::unique_ptr<Transport> transport_;
  PlaceOnMachine place_;
  const Timer timer_;
  double clock_ = 0;
  Traffic traffic_;
  int32 depth_ = 0;  ///< Of Run.
  /// What the ranks have agreed has ended the innermost Run. They meet no more within it.
  std::optional<std::string> verdict_;
  Wire wire_;
  bool has_chosen_wire_ = false;
};

}  // namespace kaldi::internal::comm
