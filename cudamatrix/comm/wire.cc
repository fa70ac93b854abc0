#include "cudamatrix/comm/wire.h"

#include <set>

#include "cudamatrix/comm/group.h"
#include "cudamatrix/cu-dense-matrix.h"

namespace kaldi::internal::comm {
namespace {

std::unique_ptr<Nccl> NcclIfItSuits(Group* group, const Device& own,
                                    const std::vector<std::string>& cards) {
  const std::set<std::string> distinct(cards.begin(), cards.end());
  if (distinct.contains("") || distinct.size() < cards.size()) return nullptr;
  if (group->Meet({Agenda::kVote, 0, Nccl::Loads() ? 0 : 1}) > 0) return nullptr;
  const std::string id = group->MeetForTexts(group->Rank() == 0 ? Nccl::NewId() : "")[0];
  return std::make_unique<Nccl>(own, id, group->Rank(), group->Size());
}

}  // namespace

void Wire::Choose(Group* group) {
  const Device& selected = CuTraits::DeviceForNewObjects();
  std::vector<std::string> cards = group->MeetForTexts(selected.IsGpu() ? IdOfCard(selected) : "");
  if (cards != cards_) nccl_ = NcclIfItSuits(group, selected, cards);
  cards_ = std::move(cards);
  end_ = nccl_ ? &selected : &CpuDevice();
  home_of_room_ = nccl_ ? &selected : &selected.StagingMemory();
  FreeRoom();
}

char* Wire::Room(int64 bytes) {
  if (bytes > room_bytes_) {
    FreeRoom();
    room_ = Buffer("an exchange between ranks", *home_of_room_, {1, bytes}, 1);
    room_bytes_ = bytes;
  }
  return room_.As<char>();
}

void Wire::FreeRoom() {
  room_ = {};
  room_bytes_ = 0;
}

}  // namespace kaldi::internal::comm
