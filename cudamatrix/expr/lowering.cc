#include "cudamatrix/expr/lowering.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "matrix/random/rule-checks.h"

namespace kaldi::internal::fusion {
namespace {

Extent Turned(Extent extent) { return {extent.cols, extent.rows}; }

class Lowering {
 public:
  explicit Lowering(const Structure& structure)
      : terms_(structure.terms),
        is_double_(structure.setting.is_double),
        is_on_gpu_(structure.setting.IsOnGpu()) {
    for (const Result& result : structure.results) {
      const Extent extent{result.rows, result.cols};
      const auto root = static_cast<int32>(result.term);
      // What follows from the totals of rows is then worked out beside them.
      const bool turns = std::min(extent.rows, extent.cols) == 1 && StartsTurned(root);
      lowered.results.push_back({ValueOf(root, extent, turns), turns ? Turned(extent) : extent,
                                 (result.is_turned != 0) != turns});
    }
  }

  Lowered lowered;

 private:
  /// Whether it is a transpose, or a function of such and of single values.
  bool StartsTurned(int32 root) const {
    enum Kind : uint8 { kSingle, kTurned, kUpright };
    std::vector<Kind> kinds;
    for (const Term& term : std::span(terms_).first(root + 1)) {
      const Op op = term.operation.op;
      Kind kind = op == Op::kTranspose ? kTurned : kUpright;
      if (op == Op::kFunction || op == Op::kSetRank) {
        kind = kSingle;
        for (int i = 0; i < term.operation.arity; ++i)
          kind = std::max(kind, kinds[term.arguments[i]]);
      }
      kinds.push_back(term.rows * term.cols == 1 && term.is_open == 0 ? kSingle : kind);
    }
    return kinds.back() == kTurned;
  }

  /// `frame` is the shape of what is open in the term, before any turn.
  int32 ValueOf(int32 index, Extent frame, bool is_turned) {
    const Term& term = terms_[index];
    if (term.is_open == 0) frame = {term.rows, term.cols};
    const std::tuple key{index, frame.rows, frame.cols, is_turned};
    if (const auto found = of_terms_.find(key); found != of_terms_.end()) return found->second;
    const int32 value = NewValueOf(index, frame, is_turned);
    return of_terms_[key] = value;
  }

  int32 NewValueOf(int32 index, Extent frame, bool is_turned) {
    const Term& term = terms_[index];
    const Op op = term.operation.op;
    if (op == Op::kTranspose) return ValueOf(term.arguments[0], Turned(frame), !is_turned);
    if (op == Op::kSetRank) return ValueOf(term.arguments[0], frame, is_turned);
    Value value{{term.operation, {}, term.source}, frame};
    if (op == Op::kNumber) {
      if (is_turned) value.extent = Turned(frame);
    } else if (op == Op::kRowIndex || op == Op::kColumnIndex) {
      const bool counts_rows = (op == Op::kRowIndex) != is_turned;
      const int64 length = op == Op::kRowIndex ? frame.rows : frame.cols;
      value.op = counts_rows ? Op::kRowIndex : Op::kColumnIndex;
      value.extent = counts_rows ? Extent{length, 1} : Extent{1, length};
      // Where it is broadcast, it must not count the places of the wider shape.
      if (length == 1) return Copied(Kept(value), value.extent);
    } else if (op == Op::kFunction) {
      for (int i = 0; i < value.arity; ++i)
        value.arguments[i] = ValueOf(term.arguments[i], frame, is_turned);
      return Applied(value);
    } else if (is_turned) {
      const int32 upright = ValueOf(index, frame, false);
      if (SizeOf(frame) == 1) return upright;
      return Kept({{{.op = Op::kTranspose, .arity = 1}, {upright}}, Turned(frame)});
    } else if (op == Op::kTotal) {
      value.arguments[0] = ValueOf(term.arguments[0], OwnExtent(term.arguments[0]), false);
    } else if (op == Op::kDraw) {
      return Drawn(term, value);
    }
    return Kept(value);
  }

  int32 Drawn(const Term& term, Value draw) {
    for (int i = 0; i < draw.arity; ++i) {
      const int32 parameter = term.arguments[i];
      draw.arguments[i] =
          ValueOf(parameter, draw.DrawsWholeRows() ? OwnExtent(parameter) : draw.extent, false);
    }
    if (draw.distribution == DistributionId::kSurvivors) {
      draw.distribution = is_double_ ? DistributionId::kBinomial : DistributionId::kSurvivors;
      draw.arguments = {draw.arguments[0], draw.arguments[is_double_ ? 1 : 2]};
      draw.arity = 2;
    }
    if (draw.distribution == DistributionId::kMultinomial) {
      draw.arguments[1] = Copied(draw.arguments[1], {draw.extent.rows, 1});
    } else if (draw.DrawsApart(is_on_gpu_) && !draw.DrawsWholeRows()) {
      for (int i = 0; i < draw.arity; ++i) {
        if (!SuitsSampler(draw.arguments[i], draw.extent))
          draw.arguments[i] = Copied(draw.arguments[i], draw.extent);
      }
    }
    if (draw.distribution > DistributionId::kNormal || draw.arity == 0) return Fill(draw);
    const Function function = draw.distribution == DistributionId::kNormal
                                  ? Function::kScaledNormal
                                  : Function::kStretchedUniform;
    const int32 standard = Fill(
        {{{.op = Op::kDraw, .distribution = draw.distribution}, {}, draw.source}, draw.extent});
    return Applied({{.op = Op::kFunction, .function = function, .arity = 3},
                    {standard, draw.arguments[0], draw.arguments[1]}});
  }

  /// A sampler takes a number, or a matrix or one row of its own type.
  bool SuitsSampler(int32 v, Extent extent) const {
    const Value& value = lowered.values[v];
    const auto is_plain_input = [&](const Term& term) {
      return term.operation.op == Op::kArray && term.source == value.source &&
             term.type == static_cast<int32>(is_double_ ? Type::kDouble : Type::kFloat);
    };
    return value.op == Op::kNumber || (value.op == Op::kArray && value.extent.cols == extent.cols &&
                                       std::ranges::any_of(terms_, is_plain_input));
  }

  int32 Copied(int32 v, Extent extent) {
    return Kept({{{.op = Op::kFunction, .function = Function::kCopy, .arity = 1}, {v}}, extent});
  }

  int32 Fill(const Value& draw) {
    std::vector<int32>& fills = lowered.fills;
    fills.resize(std::max<size_t>(fills.size(), draw.source + 1), -1);
    if (fills[draw.source] >= 0) {
      const Extent first = lowered.values[fills[draw.source]].extent;
      CUMATRIX_THROW << "one draw is needed in the shapes " << Shape(first.rows, first.cols)
                     << " and " << Shape(draw.extent.rows, draw.extent.cols) << "; give it a size";
    }
    if (draw.distribution == DistributionId::kCategorical && SizeOf(draw.extent) > INT32_MAX)
      CUMATRIX_THROW << "categorical: there may be at most 2^31 - 1 draws";
    if (draw.distribution == DistributionId::kChoice ||
        draw.distribution == DistributionId::kWeightedChoice)
      CheckCanChoose("choice", SizeOf(draw.extent), lowered.values[draw.arguments[0]].extent.cols,
                     false);
    return fills[draw.source] = Kept(draw);
  }

  int32 Applied(const Instruction& instruction) {
    Value function{instruction};
    for (const int32 argument : function.Arguments()) {
      const Extent extent = lowered.values[argument].extent;
      if (extent.rows != 1) function.extent.rows = extent.rows;
      if (extent.cols != 1) function.extent.cols = extent.cols;
    }
    return Kept(function);
  }

  int32 Kept(const Value& value) {
    const Key key{value, value.arguments, value.source, value.extent.rows, value.extent.cols};
    const auto [place, is_new] = known_.emplace(key, lowered.values.size());
    if (is_new) lowered.values.push_back(value);
    return place->second;
  }

  Extent OwnExtent(int32 term) const { return {terms_[term].rows, terms_[term].cols}; }

  using Key = std::tuple<Operation, decltype(Value::arguments), int32, int64, int64>;

  const std::vector<Term>& terms_;
  const bool is_double_, is_on_gpu_;
  std::map<std::tuple<int32, int64, int64, bool>, int32> of_terms_;
  std::map<Key, int32> known_;
};

}  // namespace

Lowered Lower(const Structure& structure) { return Lowering(structure).lowered; }

}  // namespace kaldi::internal::fusion
