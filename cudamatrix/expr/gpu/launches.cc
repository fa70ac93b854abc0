#include "cudamatrix/expr/gpu/launches.h"

#include <bit>

#include "cudamatrix/expr/gpu/folds.h"
#include "cudamatrix/expr/ops/geometry.h"
#include "cudamatrix/gpu/runtime.h"
#include "kernels/cuda/block-sizes.h"

namespace kaldi::internal::fusion {
namespace {

using gpu::kWarpSize;

constexpr size_t kMostArgumentBytes = 3800;

/// The lists that a kernel takes, one after another.
class ArgumentLists {
 public:
  void StartList() { pointers[++lists_] = bytes_ + (used_ = RoundUp(used_, alignof(Array))); }
  template <class T>
  void Add(const T& value) {
    std::memcpy(bytes_ + used_, &value, sizeof value);
    used_ += sizeof value;
  }

  void* pointers[5];

 private:
  // The launch reads one element of an empty list.
  alignas(Array) char bytes_[kMostArgumentBytes + 2 * sizeof(RandomSource)];
  int64 used_ = 0, lists_ = 0;
};

int32 Log2OfGroup(int64 count) {
  return static_cast<int32>(std::bit_width<uint64>(std::max<int64>(count, 1) - 1));
}

struct PatchLayout {
  Patches patches;
  gpu::Grid grid;
};

PatchLayout LayoutOfPatches(const Stage& stage, bool is_double) {
  constexpr int64 kEach = kSegment / kWarpSize;
  constexpr int64 kFewestWarps = 4, kUsualWarps = 8;
  const auto [rows, cols] = stage.extent;
  Patches patches{
      stage.extent, Log2OfGroup(DivideRoundingUp(std::min(cols, kSegment), kEach)), 0, {}, 1};
  int64 warps = kFewestWarps, across = DivideRoundingUp(cols, kSegment);
  if (stage.walk == Walk::kTiles) {
    // With 16 rows, a patch spans whole sectors of the transposed operand too.
    constexpr int64 kHeight = 16;
    patches.log2_group = std::min(patches.log2_group, 5 - Log2OfGroup(std::min(rows, kHeight)));
    across = DivideRoundingUp(cols, kEach << patches.log2_group);
    patches.log2_stack = std::min(2, Log2OfGroup(rows / kHeight));
  } else if (across > MostWarpsInBlock(is_double)) {
    patches.blocks = static_cast<int32>(
        std::min<int64>(kMostBlocksInRow, DivideRoundingUp(across, kUsualWarps)));
    warps = DivideRoundingUp(across, patches.blocks);
    across = warps * patches.blocks;
  } else {
    warps = across * std::max<int64>(1, kFewestWarps / across);
  }
  patches.across = Divisor(across);
  const int64 stack_rows = (kWarpSize >> patches.log2_group) << patches.log2_stack;
  const int64 count = (DivideRoundingUp(rows, stack_rows) * across) << patches.log2_stack;
  return {patches,
          {DivideRoundingUp(count, warps), static_cast<int>(warps * kWarpSize), 0, patches.blocks}};
}

class Launcher {
 public:
  Launcher(const Stage& stage, const Graph& graph, const Arrays& arrays,
           const RandomSource* sources)
      : stage_(stage),
        graph_(graph),
        arrays_(arrays),
        sources_(sources),
        is_double_(graph.structure.setting.is_double),
        length_(PackLength(is_double_)) {}

  void LaunchPatches() {
    auto [patches, grid] = LayoutOfPatches(stage_, is_double_);
    const auto [rows, cols] = stage_.extent;
    variant_.is_wide = stage_.walk == Walk::kHeldRows && patches.log2_group == 5;
    variant_.is_packed = cols % length_ == 0;
    // About as far as the blocks that run at once reach.
    constexpr int64 kBytesAhead = 4 << 20;
    const int64 ahead = DivideRoundingUp(kBytesAhead, cols * stage_.bytes_loaded + 1);
    patches.rows_to_prefetch = rows - ahead;
    arguments_.StartList();
    for (const Operand& operand : stage_.operands) {
      const Access access = arrays_[operand.place];
      // A thread that has a row to itself would write half a sector at a time.
      const bool is_sparse = patches.log2_group == 0 && stage_.extent.cols > length_;
      Add(operand, access, HasAlignedRows(access) && !(operand.is_written && is_sparse),
          ahead * access.row_step);
    }
    arguments_.StartList();
    Launch(&patches, grid);
  }

  void LaunchCourse() {
    const Pass& pass = stage_.passes[0];
    const int64 size = SizeOf(pass.extent);
    Course course{size, size, size, {}, Divisor(pass.extent.cols), SmallDivisor(pass.extent.cols),
                  {},   {}};
    std::optional<Lanes> lanes;
    if (stage_.HasPartials()) {
      course.band_length = lanes.emplace(pass).band_length;
      course.period = lanes->period;
    } else if (stage_.walk == Walk::kStates) {
      course.period = std::min(DrawnCount(size), sources_[stage_.draws[0]].table.size);
    }
    const bool is_across = stage_.walk == Walk::kOnce || stage_.walk == Walk::kLongRows;
    const int64 warps =
        DivideRoundingUp(course.period, kWarpSize * length_ * (is_across ? stage_.packs : 1));
    course.warps_in_band = Divisor(warps);
    course.to_next_pack = course.cols.Split(is_across ? kWarpSize * length_ : course.period);
    course.to_next_trip = course.cols.Split(course.period * (is_across ? 1 : stage_.packs));
    AddOperands(course);

    const int64 bands = lanes ? lanes->bands : 1;
    const bool is_down = stage_.walk == Walk::kColumns,
               folds = lanes && !(is_down && course.HasWholeColumns());
    const int64 width = !folds ? 0 : (is_down ? lanes->period : lanes->Segments());
    const Buffer partials("Evaluate", gpu::ActiveDevice(), {std::ssize(pass.totals) * bands, width},
                          sizeof(double));
    const auto partials_of = [&](size_t t) { return partials.As<double>() + t * bands * width; };
    arguments_.StartList();
    for (size_t t = 0; t < pass.totals.size(); ++t)
      arguments_.Add(
          Array{reinterpret_cast<char*>(partials_of(t)), 0, width * int64{sizeof(double)}});
    Launch(&course,
           {DivideRoundingUp(warps * bands * kWarpSize, gpu::kBlockSize), gpu::kBlockSize});
    for (size_t t = 0; t < pass.totals.size() && folds; ++t) {
      is_down ? DeliverColumns(pass.totals[t], *lanes, pass.extent, partials_of(t), arrays_)
              : DeliverRows(pass.totals[t], *lanes, 0, bands, partials_of(t), arrays_);
    }
  }

 private:
  bool StartsPack(const Access& access) const {
    return reinterpret_cast<std::uintptr_t>(access.data) % (length_ * BytesOf(access.type)) == 0;
  }
  bool HasAlignedRows(const Access& access) const {
    return access.col_step == 1 && StartsPack(access) &&
           ((stage_.extent.cols | access.row_step) & (length_ - 1)) == 0;
  }

  void Add(const Operand& operand, Access access, bool has_whole_packs, int64 ahead) {
    // One column is not broadcast, if that is the whole width.
    if (operand.reach == Operand::kEach && stage_.extent.cols == 1) access.col_step = 1;
    const int64 bytes = BytesOf(access.type), gap = access.OffsetOf({1, -stage_.extent.cols});
    const bool has_gaps = operand.is_written && access.col_step == 1 && gap > 0 &&
                          stage_.extent.cols * bytes <= gpu::kMostCompletedRowBytes;
    arguments_.Add(Array{static_cast<char*>(access.data), access.col_step * bytes,
                         access.row_step * bytes, has_whole_packs, has_gaps, gap * bytes,
                         ahead * bytes});
    needs_room_ |= operand.is_written && (!has_whole_packs || stage_.walk == Walk::kHeldRows);
    const bool moves_packs =
        operand.reach == Operand::kEach
            ? !operand.takes_columns && (operand.is_written || !operand.place.is_turned)
            : operand.reach == Operand::kPerRow && !stage_.HasPatches();
    variant_.is_packed &= has_whole_packs || !moves_packs;
  }

  void AddOperands(const Course& course) {
    const auto [rows, cols] = stage_.extent;
    const auto is_whole = [&](int64 count) { return count >= course.size || count % length_ == 0; };
    const bool starts_packs = is_whole(course.band_length) && is_whole(course.period);
    variant_.is_packed = starts_packs && course.size % length_ == 0;
    arguments_.StartList();
    for (const Operand& operand : stage_.operands) {
      const Access access = arrays_[operand.place];
      const bool is_one_row = rows == 1 || operand.takes_columns;
      const bool is_dense =
          (cols == 1 || access.col_step == 1) && (is_one_row || access.row_step == cols);
      const bool has_whole_packs = operand.reach == Operand::kPerRow
                                       ? cols % length_ == 0
                                       : (is_dense ? StartsPack(access) : HasAlignedRows(access));
      Add(operand, access, has_whole_packs && (starts_packs || operand.takes_columns),
          access.OffsetOf(course.to_next_trip));
    }
  }

  void Launch(void* shape, gpu::Grid grid) {
    arguments_.pointers[0] = shape;
    variant_.is_packed &= stage_.kernels.size() > 1;
    arguments_.StartList();
    for (const int32 index : stage_.numbers) {
      const double number = graph_.numbers[index];
      is_double_ ? arguments_.Add(number) : arguments_.Add(static_cast<float>(number));
    }
    arguments_.StartList();
    for (const int32 index : stage_.draws) arguments_.Add(sources_[index]);
    if (needs_room_ && !variant_.is_packed)
      grid.shared_bytes = grid.threads / kWarpSize * stage_.room_bytes;
    stage_.kernels[variant_.Number()]->Launch(grid, arguments_.pointers);
  }

  const Stage& stage_;
  const Graph& graph_;
  const Arrays& arrays_;
  const RandomSource* sources_;
  const bool is_double_;
  const int64 length_;
  ArgumentLists arguments_;
  bool needs_room_ = false;
  Variant variant_{true};
};

}  // namespace

bool HasRoomForArguments(const Stage& stage) {
  return (stage.operands.size() + stage.passes[0].totals.size()) * sizeof(Array) +
             stage.numbers.size() * sizeof(double) + stage.draws.size() * sizeof(RandomSource) <=
         kMostArgumentBytes;
}

bool FitsCard(const Stage& stage, bool is_double) {
  if (!stage.HasPatches()) return true;
  gpu::Grid grid = LayoutOfPatches(stage, is_double).grid;
  grid.blocks = grid.cluster;
  grid.shared_bytes = grid.threads / kWarpSize * stage.room_bytes;
  return std::ranges::all_of(stage.kernels, [&](const auto* kernel) { return kernel->Fits(grid); });
}

void LaunchStage(const Stage& stage, const Graph& graph, const Arrays& arrays,
                 const RandomSource* sources) {
  Launcher launcher(stage, graph, arrays, sources);
  stage.HasPatches() ? launcher.LaunchPatches() : launcher.LaunchCourse();
}

}  // namespace kaldi::internal::fusion
