#include "cudamatrix/expr/cpu/worker.h"

#include "cudamatrix/expr/fills.h"

namespace kaldi::internal::fusion::cpu {
namespace {

std::vector<bool> NotHeld(const Plan& plan) {
  std::vector<bool> flags;
  flags.reserve(plan.temporaries.size());
  for (const Temporary& temporary : plan.temporaries) flags.push_back(!temporary.is_held);
  return flags;
}

template <class Real>
void DrawTile(const Step& step, const RandomSource& source, const Values<Real>* values, int64 count,
              Real* slot) {
  const auto operand = [&](int i) {
    if (i >= step.arity) return InOrScalar<Real>(Real{0});
    const Values<Real>& given = values[step.arguments[i]];
    return given.block_step == 0
               ? InOrScalar<Real>(given.data[0])
               : InOrScalar<Real>(HostSpan(given.data, static_cast<int32>(count)));
  };
  const std::array parameters{operand(0), operand(1), operand(2), operand(3)};
  DrawElements<Cpu, Real>({}, step.distribution, source, {1, count}, parameters, {slot, count});
}

int64 HeldSize(const Temporary& temporary) {
  return temporary.is_held
             ? RoundUp(std::max(kJoinedElements, temporary.extent.cols) + kBlock, kBlock)
             : 0;
}

}  // namespace

template <class Real>
Memory<Real>::Memory(const Plan& plan, const Graph& graph)
    : arrays(plan, graph, CpuDevice(), NotHeld(plan)) {
  numbers.reserve(graph.numbers.size() * kBlock);
  for (const double number : graph.numbers)
    numbers.insert(numbers.end(), kBlock, static_cast<Real>(number));
}

template <class Real>
Worker<Real>::Worker(const Plan& plan, const Memory<Real>& memory) : memory_(memory) {
  int64 slots = 0, steps = 0, totals = 0, held = 0;
  for (const Pass& pass : plan.passes) {
    slots = std::max<int64>(slots, pass.slots);
    steps = std::max(steps, std::ssize(pass.steps));
    totals = std::max(totals, std::ssize(pass.totals));
  }
  for (const Temporary& temporary : plan.temporaries) held += HeldSize(temporary);
  const int64 reals = (slots + 1) * kSlot + held;
  const size_t bytes = reals * sizeof(Real) + totals * kTaskLanes * sizeof(double) +
                       steps * sizeof(Values<Real>) + plan.temporaries.size() * sizeof(Real*);
  buffer_ = Buffer("Evaluate", CpuDevice(), {1, static_cast<int64>(bytes)}, 1);
  slots_ = buffer_.As<Real>();
  spare_slot_ = slots_ + slots * kSlot;
  scratch_ = reinterpret_cast<double*>(slots_ + reals);
  values_ = reinterpret_cast<Values<Real>*>(Scratch(totals));
  held_ = reinterpret_cast<Real**>(values_ + steps);
  Real* next = spare_slot_ + kSlot;
  for (size_t t = 0; t < plan.temporaries.size(); ++t)
    held_[t] = std::exchange(next, next + HeldSize(plan.temporaries[t]));
}

template <class Real>
Access Worker<Real>::AccessTo(const Place& place) const {
  Access access = memory_.arrays[place];
  if (access.data == nullptr) {
    access.data = held_[place.index];
    access.first_row = first_held_row_;
  }
  return access;
}

template <class Real>
void Worker<Real>::Run(const Pass& pass, const Tile& tile) {
  count_ = tile.count;
  const int64 blocks = DivideRoundingUp(tile.count, kBlock);
  Values<Real>* next = values_;
  for (const Step& step : pass.steps) {
    Real* slot = slots_ + step.slot * kSlot;
    if (step.is_held) slot = held_[step.place.index] + AccessTo(step.place).OffsetOf(tile.start);
    Values<Real>& values = *next++;
    if (step.op == Op::kFunction) {
      functions_[static_cast<size_t>(step.function)](values_, step.arguments.data(), blocks, slot,
                                                     TakeWanted(blocks * kBlock * sizeof(Real)));
      values = {slot, kBlock, slot + (blocks - 1) * kBlock};
    } else if (step.op == Op::kNumber) {
      const Real* block = &memory_.numbers[step.source * kBlock];
      values = {block, 0, block};
    } else if (step.op == Op::kArray) {
      Load(AccessTo(step.place), tile, slot, &values);
    } else if (step.op == Op::kDraw) {
      const int64 first = tile.start.row * pass.extent.cols + tile.start.col;
      DrawTile(step, SourceFrom(memory_.sources[step.source], step.distribution, first), values_,
               tile.count, slot);
      values = Padded(slot, tile.count);
    } else {
      values = LoadIndexes(step.op == Op::kRowIndex, tile, slot);
    }
  }
  for (const Store& store : pass.stores)
    StoreTile(ValuesOf(store.step), AccessTo(store.place), tile);
}

template <class Real>
void Worker<Real>::Expect(std::span<const Stream> streams, int64 cols, int64 begin, int64 end) {
  wanted_count_ = 0;
  if (streams.empty() || begin >= end) return;
  const Position first{begin / cols, begin % cols}, last{(end - 1) / cols, (end - 1) % cols};
  for (const auto& [access, bytes] : streams.first(std::min(streams.size(), wanted_.size()))) {
    const auto* data = static_cast<const char*>(access.data);
    wanted_[wanted_count_++] = {data + access.OffsetOf(first) * bytes,
                                data + access.OffsetOf(last) * bytes};
  }
}

template <class Real>
const char* Worker<Real>::TakeWanted(int64 bytes) {
  if (wanted_count_ == 0) return reinterpret_cast<const char*>(slots_);
  auto& [first, last] = wanted_[wanted_count_ - 1];
  if (last - first >= bytes) return std::exchange(first, first + bytes);
  --wanted_count_;
  return first;
}

template <class Real>
const Real* Worker<Real>::ValuesOf(int32 step) {
  if (values_[step].block_step != 0) return values_[step].data;
  std::fill_n(spare_slot_, count_, *values_[step].data);
  return spare_slot_;
}

template <class Real>
void Worker<Real>::Deliver(const Total& total, int64 count, const Tile& tile,
                           double* totals) const {
  if (total.reducer == Reducer::kMean) {
    for (int64 i = 0; i < tile.count; ++i) totals[i] /= static_cast<double>(count);
  }
  for (const Place& place : total.places) StoreTile(totals, AccessTo(place), tile);
}

template struct Memory<float>;
template struct Memory<double>;
template class Worker<float>;
template class Worker<double>;

}  // namespace kaldi::internal::fusion::cpu
