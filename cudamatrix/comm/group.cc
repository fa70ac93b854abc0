#include "cudamatrix/comm/group.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <numeric>
#include <thread>

#include "base/interruption.h"
#include "cudamatrix/comm/communicator.h"
#include "kernels/random/stream.h"

namespace kaldi::internal::comm {
namespace {

/// MPI counts in an int.
constexpr int64 kMostBytesAtOnce = 1 << 30;
/// Ranks that meet the same fault have this long to find it themselves, with its own exception.
constexpr double kSecondsBeforeAlarm = 1;

/// A rank that waits long sleeps, since its core may be wanted, as by a program that it runs.
void Pause(double waited) {
  constexpr double kSpin = 20e-6, kYield = 2e-3, kLongestSleep = 1e-3;
  if (waited < kSpin) return;
  if (waited < kYield) return std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::duration<double>(std::min(waited / 64, kLongestSleep)));
}

std::string MessageOf(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Interrupted&) {
    return "it was interrupted";
  } catch (const std::bad_alloc&) {
    return "out of memory on the host";
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an unknown exception";
  }
}

bool IsRankError(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const RankError&) {
    return true;
  } catch (...) {
    return false;
  }
}

// The first byte of a rank's report.
constexpr char kHasAlarmed = '!', kWasPatient = '.';
// The second. The first of these that any rank has gives the message.
constexpr char kOwnFault = 'a', kSecondHand = 'b', kNoFault = 'c';

}  // namespace

Group::Group(std::unique_ptr<Transport> transport) : transport_(std::move(transport)) {
  place_ = PlaceOnMachine::Among(MeetForTexts(WhereThisProcessRuns()), Rank());
}

void Group::Run(const std::function<void()>& work) {
  Meet({Agenda::kEnter});  // So all ranks are always at one depth.
  const int32 depth = ++depth_;
  bool was_alarmed = false;
  std::exception_ptr thrown;
  try {
    const ShareOfCores share(depth == 1 ? place_ : PlaceOnMachine());
    const InterruptionScope scope(
        [&] { return was_alarmed = depth == depth_ && transport_->HasAlarm(); });
    work();
    Meet({Agenda::kLeave});
  } catch (...) {
    thrown = std::current_exception();
  }
  if (--depth_ == 0) {
    has_chosen_wire_ = false;  // The next call may be on another device.
    wire_.FreeRoom();
  }
  if (thrown) EndInFailure(thrown, was_alarmed);
}

void Group::EndInFailure(const std::exception_ptr& thrown, bool was_alarmed) {
  const char kind = IsRankError(thrown) ? kSecondHand : was_alarmed ? kNoFault : kOwnFault;
  if (!verdict_) Attend({}, kind + MessageOf(thrown));
  const std::string verdict = std::exchange(verdict_, std::nullopt).value_or("");
  if (kind != kOwnFault) throw RankError(verdict);
  std::rethrow_exception(thrown);
}

int64 Group::Meet(const Agenda& agenda) {
  const int64 sum = verdict_ ? 0 : Attend(agenda, std::nullopt);
  if (!verdict_) return sum;
  const std::string verdict = *verdict_;
  if (depth_ == 0) verdict_.reset();
  throw RankError(verdict);
}

std::vector<std::string> Group::MeetForTexts(const std::string& own) {
  Meet({Agenda::kTexts});
  return GatherTexts(own);
}

int64 Group::Attend(const Agenda& agenda, const std::optional<std::string>& failure) {
  // The marks are all equal only if their variance is 0.
  const auto mark = static_cast<int64>(SplitMix(agenda.digest, agenda.purpose) >> 44);
  const auto microseconds = static_cast<int64>(Rank() == 0 ? 1e6 * timer_.Elapsed() : 0);
  std::array<int64, 5> words = {failure ? 1 : 0, mark, mark * mark, agenda.number, microseconds};
  transport_->StartSum(words.data(), words.size());
  const bool has_alarmed = AwaitOthers(failure && failure->front() != kNoFault);
  const auto [failures, marks, squares, sum, clock] = words;
  ++traffic_.meetings;
  clock_ = 1e-6 * static_cast<double>(clock);
  if (failures > 0) {
    verdict_ = AgreeOnFailure(failure.value_or(std::string{kNoFault}), has_alarmed);
  } else if (marks % Size() != 0 || marks / Size() * marks != squares) {
    verdict_ = kOutOfStep;
  }
  return sum;
}

bool Group::AwaitOthers(bool is_impatient) {
  bool has_alarmed = false;
  const Timer waited;
  for (; !transport_->IsDone(); Pause(waited.Elapsed())) {
    if (!is_impatient || has_alarmed || waited.Elapsed() < kSecondsBeforeAlarm) continue;
    for (int32 rank = 0; rank < Size(); ++rank) {
      if (rank != Rank()) transport_->SendAlarm(rank);
    }
    has_alarmed = true;
  }
  traffic_.seconds_waiting += waited.Elapsed();
  return has_alarmed;
}

std::string Group::AgreeOnFailure(const std::string& own, bool has_alarmed) {
  const std::vector<std::string> reports =
      GatherTexts((has_alarmed ? kHasAlarmed : kWasPatient) + own);
  for (int32 rank = 0; rank < Size(); ++rank) {
    if (rank != Rank() && reports[rank][0] == kHasAlarmed) transport_->TakeAlarm(rank);
  }
  const auto first =
      std::ranges::min_element(reports, {}, [](const std::string& report) { return report[1]; });
  if ((*first)[1] != kOwnFault) return first->substr(2);
  return (Message() << "on rank " << first - reports.begin() << " of " << Size() << ": "
                    << first->substr(2))
      .Text();
}

void Group::AwaitData() {
  const Timer timer;
  while (!transport_->IsDone()) std::this_thread::yield();
  traffic_.seconds_moving += timer.Elapsed();
}

void Group::Sum(std::span<int64> words) {
  transport_->StartSum(words.data(), static_cast<int32>(words.size()));
  AwaitData();
}

std::vector<std::string> Group::GatherTexts(const std::string& own) {
  std::vector<int64> sizes(Size());
  sizes[Rank()] = std::ssize(own);
  Sum(sizes);
  std::vector<int64> starts(Size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  std::string all(starts.back(), '\0');
  std::ranges::copy(own, all.begin() + starts[Rank()]);
  Gather(all.data(), sizes);
  std::vector<std::string> texts(Size());
  for (int32 rank = 0; rank < Size(); ++rank) texts[rank] = all.substr(starts[rank], sizes[rank]);
  return texts;
}

void Group::Gather(char* bytes, const std::vector<int64>& sizes) {
  const int64 total = std::accumulate(sizes.begin(), sizes.end(), int64{0});
  traffic_.bytes_gathered += total - sizes[Rank()];
  std::vector<int32> counts(Size()), offsets(Size());
  for (int64 done = 0; done < total; done += kMostBytesAtOnce) {
    int64 first = 0;
    for (int32 rank = 0; rank < Size(); first += sizes[rank++]) {
      const Stripe part = Overlap({first, sizes[rank]}, {done, kMostBytesAtOnce});
      counts[rank] = static_cast<int32>(part.count);
      offsets[rank] = part.count > 0 ? static_cast<int32>(part.first - done) : 0;
    }
    transport_->StartGather(bytes + done, counts, offsets);
    AwaitData();
  }
}

void Group::Exchange(const std::vector<Packet>& sends, const std::vector<Packet>& receives) {
  const auto in_pieces = [](const Packet& packet, const auto& start) {
    for (int64 done = 0; done < packet.size; done += kMostBytesAtOnce)
      start(packet.bytes + done,
            static_cast<int32>(std::min(packet.size - done, kMostBytesAtOnce)));
  };
  for (const Packet& packet : receives) {
    traffic_.bytes_passed += packet.size;
    in_pieces(packet, [&](char* bytes, int32 count) {
      transport_->StartReceive(packet.rank, bytes, count);
    });
  }
  for (const Packet& packet : sends) {
    in_pieces(packet,
              [&](char* bytes, int32 count) { transport_->StartSend(packet.rank, bytes, count); });
  }
  AwaitData();
}

Wire& Group::WireForBuffers() {
  if (!has_chosen_wire_) wire_.Choose(this);
  has_chosen_wire_ = depth_ > 0;
  return wire_;
}

}  // namespace kaldi::internal::comm
