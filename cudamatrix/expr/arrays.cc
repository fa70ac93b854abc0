#include "cudamatrix/expr/arrays.h"

namespace kaldi::internal::fusion {
namespace {

const View& ViewAt(const Place& place, const Graph& graph) {
  return (place.kind == Place::kInput ? graph.inputs : graph.targets)[place.index];
}

}  // namespace

Extent ExtentOf(const Place& place, const Plan& plan, const Graph& graph) {
  const Extent upright = place.kind == Place::kTemporary
                             ? plan.temporaries[place.index].extent
                             : ExtentOf(ViewAt(place, graph).ItsShape());
  return place.is_turned ? Extent{upright.cols, upright.rows} : upright;
}

Type TypeOf(const Place& place, const Graph& graph) {
  if (place.kind != Place::kTemporary) return ViewAt(place, graph).ItsType();
  return graph.structure.setting.is_double ? Type::kDouble : Type::kFloat;
}

Arrays::Arrays(const Plan& plan, const Graph& graph, const Device& device,
               const std::vector<bool>& needs_memory)
    : plan_(plan), graph_(graph), temporaries_(plan.temporaries.size()) {
  constexpr int64 kAlignment = 64;
  const auto length_of = [&](size_t t) {
    return needs_memory[t] ? RoundUp(SizeOf(plan.temporaries[t].extent), kAlignment) : 0;
  };
  int64 length = 0;
  for (size_t t = 0; t < temporaries_.size(); ++t) length += length_of(t);
  if (length == 0) return;
  const int64 bytes = BytesOf(TypeOf({Place::kTemporary}, graph));
  memory_ = Buffer("Evaluate", device, {1, length}, bytes);
  char* next = memory_.As<char>();
  for (size_t t = 0; t < temporaries_.size(); ++t) {
    if (needs_memory[t]) temporaries_[t] = std::exchange(next, next + length_of(t) * bytes);
  }
}

Access Arrays::operator[](const Place& place) const {
  const bool is_temporary = place.kind == Place::kTemporary;
  const Extent extent = ExtentOf({place.kind, false, place.index}, plan_, graph_);
  const int64 stride = is_temporary ? extent.cols : ViewAt(place, graph_).Stride();
  Access access{is_temporary ? temporaries_[place.index] : ViewAt(place, graph_).Data(),
                TypeOf(place, graph_), extent.rows == 1 ? 0 : stride, extent.cols == 1 ? 0 : 1};
  if (place.is_turned) std::swap(access.row_step, access.col_step);
  return access;
}

}  // namespace kaldi::internal::fusion
