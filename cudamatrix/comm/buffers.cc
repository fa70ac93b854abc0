#include "cudamatrix/comm/buffers.h"

#include "base/integer-math.h"
#include "cudamatrix/comm/group.h"
#include "kernels/random/stream.h"

namespace kaldi::internal::comm {
namespace {

/// Whether it can travel as it lies.
bool Suits(const Wire& wire, const Block& block) {
  return (block.rows == 1 || block.pitch == block.row_bytes) &&
         AreSameDevice(block.device, &wire.End());
}

void CopyToWire(const Wire& wire, const Block& block, char* bytes) {
  if (block.Bytes() == 0 || bytes == block.data) return;
  const auto row_bytes = static_cast<size_t>(block.row_bytes);
  CopyBytes(wire.End(), *block.device,
            {bytes, row_bytes, block.data, static_cast<size_t>(block.pitch), row_bytes,
             static_cast<size_t>(block.rows)});
}

void CopyFromWire(const Wire& wire, const char* bytes, const Block& block) {
  if (block.Bytes() == 0 || bytes == block.data) return;
  const auto row_bytes = static_cast<size_t>(block.row_bytes);
  CopyBytes(*block.device, wire.End(),
            {block.data, static_cast<size_t>(block.pitch), bytes, row_bytes, row_bytes,
             static_cast<size_t>(block.rows)});
}

int64 RoomFor(const Wire& wire, const Block& block) {
  constexpr int64 kAlignment = 256;
  return Suits(wire, block) ? 0 : RoundUp(block.Bytes(), kAlignment);
}

/// Takes what room they need, and moves `room` past it.
std::vector<Packet> PacketsFor(const Wire& wire, const std::vector<Parcel>& parcels, char** room) {
  std::vector<Packet> packets;
  for (const auto& [rank, block] : parcels) {
    packets.push_back({rank, Suits(wire, block) ? block.data : *room, block.Bytes()});
    *room += RoomFor(wire, block);
  }
  return packets;
}

/// Over all ranks these add up to 0, if what is sent is what is expected.
int64 BalanceOf(int32 own, const std::vector<Packet>& sends, const std::vector<Packet>& receives) {
  const auto mark = [](int32 from, int32 to, int64 size) {
    return static_cast<int64>(SplitMix(SplitMix(from, to), size) >> 32);
  };
  int64 balance = 0;
  for (const Packet& packet : sends) balance += mark(own, packet.rank, packet.size);
  for (const Packet& packet : receives) balance -= mark(packet.rank, own, packet.size);
  return balance;
}

}  // namespace

void Exchange(const Communicator& ranks, std::vector<Parcel> sends, std::vector<Parcel> receives) {
  Group* const group = GroupOf(ranks);
  if (ranks.Size() == 1 && sends.empty()) return;
  KALDI_ASSERT(group != nullptr && "a process that is alone has no rank to send to");
  Wire& wire = group->WireForBuffers();
  int64 needed = 0;
  for (std::vector<Parcel>* parcels : {&sends, &receives}) {
    std::erase_if(*parcels, [](const Parcel& parcel) { return parcel.block.Bytes() == 0; });
    for (const Parcel& parcel : *parcels) needed += RoomFor(wire, parcel.block);
  }
  char* room = wire.Room(needed);
  const std::vector<Packet> out = PacketsFor(wire, sends, &room),
                            in = PacketsFor(wire, receives, &room);
  for (size_t n = 0; n < out.size(); ++n) CopyToWire(wire, sends[n].block, out[n].bytes);
  if (group->Meet({Agenda::kExchange, 0, BalanceOf(ranks.Rank(), out, in)}) != 0)
    throw RankError(Group::kOutOfStep);
  wire.ItsNccl() != nullptr ? wire.ItsNccl()->Exchange(out, in) : group->Exchange(out, in);
  for (size_t n = 0; n < in.size(); ++n) CopyFromWire(wire, in[n].bytes, receives[n].block);
}

void GatherRows(const Communicator& ranks, const Block& all,
                const std::function<Stripe(int32 rank)>& stripe_of) {
  Group* const group = GroupOf(ranks);
  if (ranks.Size() == 1) return;
  const auto rows_of = [&](int32 rank) {
    return stripe_of ? stripe_of(rank) : StripeOf(all.rows, rank, ranks.Size());
  };
  std::vector<int64> sizes(ranks.Size());
  uint64 digest = 0;
  for (int32 rank = 0; rank < ranks.Size(); ++rank)
    digest = SplitMix(digest, sizes[rank] = rows_of(rank).count * all.row_bytes);

  Wire& wire = group->WireForBuffers();
  char* const bytes = Suits(wire, all) ? all.data : wire.Room(all.Bytes());
  const Stripe own_rows = rows_of(ranks.Rank());
  Block own = all;
  own.data += own_rows.first * all.pitch;
  own.rows = own_rows.count;
  CopyToWire(wire, own, bytes + own_rows.first * all.row_bytes);
  group->Meet({Agenda::kGather, digest});
  wire.ItsNccl() != nullptr ? wire.ItsNccl()->Gather(bytes, sizes) : group->Gather(bytes, sizes);
  CopyFromWire(wire, bytes, all);
}

}  // namespace kaldi::internal::comm
